//! The generator of a region. It works in the metres of the default one, and scales the result.

use fourfold::Rect;
use fourfold::glam::{IVec2, UVec2, Vec2, Vec3};

use super::erosion::erode;
use super::{Grid, River};
use crate::noise::Noise;
use crate::terrain::{REGION_CELLS, REGION_SIZE};
use crate::{HeightSource, Patch, mix, smoothstep};

/// The middle of the beach's waterline.
const BEACH: Vec2 = Vec2::new(480.0, 2960.0);
const AIRFIELD: Vec2 = Vec2::new(1440.0, 1440.0);
const AIRFIELD_HALF: Vec2 = Vec2::new(600.0, 100.0);
const AIRFIELD_HEIGHT: f32 = 22.0;
const RUNWAY_HALF: Vec2 = Vec2::new(500.0, 16.0);
const LAKE_HALF: Vec2 = Vec2::new(780.0, 560.0);
/// Where along Z the river rises, and at what height.
const SPRING: [f32; 2] = [-1650.0, 105.0];
/// How far from the river's middle its bed ends, its water ends, and its ribbon ends.
const CHANNEL: [f32; 3] = [15.0, 27.0, 48.0];

/// Where things are in a generated region.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landmarks {
    /// The middle of the runway, which lies along X.
    pub airfield: Vec3,
    /// The runway, in X and Z.
    pub runway: Rect,
    /// A place on the dry sand of the beach, with the sea towards +Z. Its height is that of the ground there, about.
    pub beach: Vec3,
    /// The middle of the lake's surface.
    pub lake: Vec3,
    /// The highest ground.
    pub summit: Vec3,
}

/// What the generator knows besides the heights. Each grid has shares from 0 to 1.
pub(crate) struct Region {
    pub(super) landmarks: Landmarks,
    pub(super) river: River,
    pub(super) farmland: Grid,
    /// It is 1 in the river's bed.
    pub(super) moisture: Grid,
    /// How open the water is to the sea's waves.
    pub(super) exposure: Grid,
    /// How well trees grow there, besides by chance.
    pub(super) shelter: Grid,
}

impl Landmarks {
    /// The level ground round the runway.
    pub(crate) fn airfield_area(&self) -> Rect {
        let (middle, half) = (Vec2::new(self.airfield.x, self.airfield.z), (self.runway.max - self.runway.min) / 2.0);
        Rect { min: middle - half * AIRFIELD_HALF / RUNWAY_HALF, max: middle + half * AIRFIELD_HALF / RUNWAY_HALF }
    }
}

/// The patch that every region has on its beach.
pub(crate) fn beach_patch(source: &HeightSource) -> Option<Patch> {
    let scale = matches!(source, HeightSource::Region { .. }).then(|| source.scale())?;
    let patch = Patch::new((BEACH - Vec2::Y * 40.0) * scale, Vec2::new(500.0, 240.0) * scale);
    Some(patch.cell(2.5 * scale).roughness(0.3 * scale).blend(40.0 * scale))
}

/// The choices that a seed makes.
struct Plan {
    noise: Noise,
    lake: Vec2,
    /// How far east of the lake the river rises, and where its meanders begin.
    river: [f32; 2],
    /// How much wider the channel is than by default, so that coarse cells can hold it.
    channel: f32,
}

impl Plan {
    fn new(seed: u64, cells: u32) -> Self {
        let noise = Noise::new(seed);
        let [x, z, east, phase] = noise.shares(IVec2::ZERO);
        let (lake, channel) =
            (Vec2::new(-860.0 + 280.0 * x, 200.0 + 240.0 * z), (REGION_CELLS as f32 / cells as f32).max(1.0));
        Self { noise, lake, river: [250.0 + 600.0 * east, 6.3 * phase], channel }
    }

    fn fractal(&self, number: u32, place: Vec2, width: f32, octaves: u32) -> f32 {
        self.noise.other(number).fractal(place / width, octaves)
    }

    /// About how far inland a place is. At the beach the coast is a smooth bay, whatever the seed.
    fn inland(&self, place: Vec2) -> f32 {
        let squared = place * place;
        let radius = mix(place.length(), squared.length().sqrt(), 0.6);
        let free = 3180.0 - radius + 620.0 * self.fractal(1, place, 1700.0, 5);
        let from_beach = place - BEACH;
        let bay = from_beach.x * from_beach.x / 3600.0 - from_beach.y;
        mix(bay, free, smoothstep(350.0, 1100.0, from_beach.length())).min(3800.0 - place.abs().max_element())
    }

    /// About how far from the lake's shore a place is.
    fn lake_distance(&self, place: Vec2) -> f32 {
        let round = (((place - self.lake) / LAKE_HALF).length() - 1.0) * 600.0;
        if round > 900.0 {
            round
        } else {
            round + 230.0 * self.fractal(2, place, 520.0, 3) * smoothstep(900.0, 300.0, round)
        }
    }

    /// Where along Z the river has come down to the lake's level.
    fn mouth(&self) -> f32 {
        self.lake.y - 1.5 * LAKE_HALF.y
    }

    /// The river's X and its level. South of its mouth it is the lake's outlet to the sea.
    fn river_at(&self, z: f32) -> [f32; 2] {
        let upstream = ((self.mouth() - z) / (self.mouth() - SPRING[0])).clamp(0.0, 1.0);
        let meander = 95.0 * libm::sinf(z / 150.0 + self.river[1]) + 60.0 * libm::sinf(z / 370.0 + 2.0 * self.river[1]);
        let x = self.lake.x + self.river[0] * smoothstep(self.lake.y, SPRING[0] - 300.0, z) + meander;
        [x, SPRING[1] * upstream * mix(0.25, 1.0, upstream)]
    }

    /// The land before any water has shaped it.
    fn uplift(&self, place: Vec2, inland: f32) -> f32 {
        if inland < 0.0 {
            return (inland * 0.035 - inland * inland * 6e-5).max(-45.0);
        }
        let hills = 26.0 + 24.0 * self.fractal(3, place, 900.0, 4) + 90.0 * self.fractal(4, place, 1900.0, 2).max(0.0);
        // The range bends south along the west coast.
        let north = -place.y + 0.32 * (-place.x - 1200.0).max(0.0) * 2.2 + 420.0 * self.fractal(5, place, 2100.0, 2);
        let range =
            smoothstep(-350.0, 1900.0, north) * smoothstep(-100.0, 900.0, inland) * smoothstep(0.0, 200.0, inland);
        let warp = || Vec2::new(self.fractal(6, place, 1100.0, 2), self.fractal(7, place, 1100.0, 2)) * 0.22;
        let peaks =
            if range > 0.0 { 260.0 + 830.0 * self.noise.other(8).ridges(place / 1450.0 + warp(), 6) } else { 0.0 };
        mix(inland * 0.035, hills.max(9.0), smoothstep(70.0, 620.0, inland)) + peaks * range
    }

    /// Cuts the lake into the land.
    fn with_lake(height: f32, distance: f32) -> f32 {
        let basin = (distance * 0.05).max(-14.0);
        mix(basin.min(height), height, smoothstep(20.0, 380.0 + height.max(0.0) * 0.9, distance))
    }

    /// Cuts the river's valley. Its banks are above its level even where the land was lower.
    fn with_river(&self, height: f32, level: f32, distance: f32) -> f32 {
        let [bed, water, ribbon] = CHANNEL.map(|width| width * self.channel);
        let bank = if distance < ribbon { (2.8 * (distance - water) / (water - bed)).clamp(-2.8, 2.8) } else { 2.8 };
        let width = 150.0 + 1.1 * (height - level).max(0.0);
        let share = ((distance - ribbon - 20.0 * self.channel) / width).clamp(0.0, 1.0);
        let valley = mix(level + bank, height, mix(share * (2.0 - share), smoothstep(0.0, 1.0, share), 0.7));
        mix(valley.min(height), valley, smoothstep(0.0, 0.5, level))
    }
}

/// The heights of a region, and what else is known of it.
pub(super) fn generate(seed: u64, cells: u32, cell: f32) -> (Grid, Region) {
    let (plan, step, scale) = (Plan::new(seed, cells), REGION_SIZE / cells as f32, cell * cells as f32 / REGION_SIZE);
    let inland =
        Grid::from_fn(Vec2::splat(-REGION_SIZE / 2.0), step, UVec2::splat(cells + 1), |_, place| plan.inland(place));
    let lake = inland.map(|_, place| plan.lake_distance(place));
    let rows: Vec<_> = (0..=cells).map(|row| inland.min.y + row as f32 * step).map(|z| (z, plan.river_at(z))).collect();
    let river = inland.map(|at, place| {
        let (z, [x, _]) = rows[at.y as usize];
        let slant = (rows[(at.y as usize + 1).min(cells as usize)].1[0] - rows[(at.y as usize).saturating_sub(1)].1[0])
            / (2.0 * step);
        // Far from the water the valley does not follow each bend.
        let (across, near) = ((place.x - x).abs(), smoothstep(260.0, 70.0, (place.x - x).abs()));
        Vec2::new(
            across / mix(1.1, Vec2::new(1.0, slant).length(), near),
            (SPRING[0] + 70.0 * plan.channel - z).max(0.0) * 1.3,
        )
        .length()
    });
    let level = |at: IVec2| rows[at.y as usize].1[1];
    let with_water =
        |at: IVec2, height: f32| plan.with_river(Plan::with_lake(height, lake.get(at)), level(at), river.get(at));

    let mut heights = inland.map(|at, place| with_water(at, plan.uplift(place, inland.get(at))));
    let before = heights.clone();
    let flow = erode(&mut heights);
    let from_airfield = |place: Vec2| ((place - AIRFIELD).abs() - AIRFIELD_HALF - step).max(Vec2::ZERO).length();
    let heights = heights.map(|at, place| {
        let is_kept = smoothstep(110.0 * plan.channel, 70.0 * plan.channel, river.get(at)).max(smoothstep(
            9.0,
            4.0,
            before.get(at),
        ));
        mix(
            AIRFIELD_HEIGHT,
            mix(heights.get(at), before.get(at), is_kept),
            smoothstep(0.0, 320.0, from_airfield(place)),
        )
    });

    let farmland = heights.map(|at, place| {
        let within = 1.0 - ((place - Vec2::new(1250.0, 1150.0)) / Vec2::new(1750.0, 1350.0)).length();
        let is_farmed =
            if within > -0.3 { smoothstep(-0.03, 0.03, within + 0.3 * plan.fractal(9, place, 800.0, 2)) } else { 0.0 };
        let is_dry = smoothstep(7.0, 10.0, heights.get(at)) * smoothstep(110.0, 150.0, river.get(at));
        is_farmed
            * is_dry
            * smoothstep(0.2, 0.15, heights.slope(at).length())
            * smoothstep(40.0, 80.0, from_airfield(place))
    });
    let moisture = heights.map(|at, _| {
        let by_river = smoothstep(50.0 * plan.channel, 20.0 * plan.channel, river.get(at));
        (smoothstep(1.5, 12.0, flow.get(at).sqrt() * step / 25.0) * 0.6).max(by_river)
    });
    let exposure = inland.map(|at, _| smoothstep(330.0, 130.0, inland.get(at)));
    let shelter = heights.map(|at, place| {
        let behind_beach = smoothstep(420.0, 120.0, ((place - BEACH + Vec2::Y * 240.0) * Vec2::new(0.6, 1.6)).length());
        let by_water = smoothstep(650.0, 100.0, lake.get(at)).max(smoothstep(420.0, 80.0, river.get(at)) * 0.8);
        by_water
            .max(behind_beach * 1.3)
            .max(0.7 * smoothstep(50.0, 130.0, heights.get(at)) * smoothstep(-2000.0, -900.0, place.y))
    });

    let on_ground = |place: Vec2| Vec3::new(place.x, heights.triangle_at(place).0, place.y) * scale;
    let top =
        (0..heights.values.len()).max_by(|&a, &b| heights.values[a].total_cmp(&heights.values[b])).unwrap_or(0) as u32;
    let landmarks = Landmarks {
        airfield: on_ground(AIRFIELD),
        runway: Rect { min: (AIRFIELD - RUNWAY_HALF) * scale, max: (AIRFIELD + RUNWAY_HALF) * scale },
        beach: on_ground(BEACH - Vec2::Y * 30.0),
        lake: Vec3::new(plan.lake.x, 0.0, plan.lake.y) * scale,
        summit: on_ground(heights.min + UVec2::new(top % (cells + 1), top / (cells + 1)).as_vec2() * step),
    };
    let course = rows.iter().filter(|(z, _)| (SPRING[0]..plan.mouth() + step).contains(z));
    let course: Vec<_> = course.map(|&(z, [x, level])| Vec3::new(x, level, z) * scale).collect();
    let placed = |grid: Grid| Grid { min: Vec2::splat(cell * cells as f32 / -2.0), cell, ..grid };
    let [farmland, moisture, exposure, shelter] = [farmland, moisture, exposure, shelter].map(placed);
    let river = River::through(&course, CHANNEL[2] * plan.channel * scale);
    (
        placed(heights.map(|at, _| heights.get(at) * scale)),
        Region { landmarks, river, farmland, moisture, exposure, shelter },
    )
}

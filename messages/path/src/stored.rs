//! A path in a snapshot, where it is its segments, and in a scene file, where it is SVG's path data.

use fourfold_core::scene_names::{TextOr, refusal};
use fourfold_core::two_forms;
use glam::Vec2;
use kurbo::BezPath;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{FillRule, Path, Segment};

#[derive(Serialize, Deserialize)]
struct Stored {
    segments: Vec<Segment>,
    rule: FillRule,
}

impl Stored {
    fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        Serialize::serialize(&Self { segments: path.segments().to_vec(), rule: path.fill_rule() }, serializer)
    }

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Path, D::Error> {
        let Self { segments, rule } = Deserialize::deserialize(deserializer)?;
        Ok(Path::from_segments(segments).map_err(refusal)?.with_fill_rule(rule))
    }
}

#[derive(Serialize, Deserialize)]
enum Written {
    EvenOdd(String),
    Rectangle {
        size: Vec2,
        #[serde(default)]
        radius: f32,
    },
    Circle {
        radius: f32,
    },
    Polygon {
        corners: Vec<Vec2>,
    },
}

fn write(path: &Path) -> TextOr<Written> {
    let command = |letter, points: &[Vec2]| {
        let points: Vec<_> = points.iter().map(|Vec2 { x, y }| format!("{x},{y}")).collect();
        format!("{letter}{}", points.join(" "))
    };
    let commands = path.segments().iter().map(|&segment| match segment {
        Segment::Move(to) => command('M', &[to]),
        Segment::Line(to) => command('L', &[to]),
        Segment::Quadratic(control, to) => command('Q', &[control, to]),
        Segment::Cubic(first, second, to) => command('C', &[first, second, to]),
        Segment::Close => command('Z', &[]),
    });
    let data = commands.collect::<Vec<_>>().join(" ");
    match path.fill_rule() {
        FillRule::NonZero => TextOr::Text(data),
        FillRule::EvenOdd => TextOr::Or(Written::EvenOdd(data)),
    }
}

fn parse<E: de::Error>(data: &str) -> Result<Path, E> {
    // A few bytes of arc can ask for any number of curves.
    if data.contains(['A', 'a']) {
        return Err(E::custom("its path data has an arc, which must be given as curves"));
    }
    let curve = BezPath::from_svg(data).map_err(|error| E::custom(format_args!("it is not SVG path data: {error}")))?;
    Path::from_segments(curve.iter().map(Segment::of)).map_err(refusal)
}

fn read<E: de::Error>(written: TextOr<Written>) -> Result<Path, E> {
    match written {
        TextOr::Text(data) => parse(&data),
        TextOr::Or(Written::EvenOdd(data)) => Ok(parse(&data)?.with_fill_rule(FillRule::EvenOdd)),
        TextOr::Or(Written::Rectangle { size, radius }) => {
            Path::rounded_rectangle(size.x, size.y, [radius; 4]).map_err(refusal)
        }
        TextOr::Or(Written::Circle { radius }) => Path::circle(radius).map_err(refusal),
        TextOr::Or(Written::Polygon { corners }) => Path::polygon(corners).map_err(refusal),
    }
}

two_forms!(Path, Stored, write, read);

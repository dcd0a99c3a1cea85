//! The feature that draws the sky, its clouds and the rain.

use fourfold::Result;
use fourfold::gpu::{DrawContext, Phase, Pipeline, PipelineDescriptor, PrepareContext, RenderFeature, ViewDevice};
use fourfold::wgpu_30::wgpu;

use super::air::{Air, AirBindings};
use super::wgsl;
use crate::Weather;

/// How many drops are round the camera in the heaviest rain.
const DROPS: f32 = 22_000.0;

pub(crate) struct SkyFeature {
    bindings: AirBindings,
    /// The sky, the clouds as they are seen from among them, and the rain.
    pipelines: [(Pipeline, wgpu::BindGroup); 3],
    /// For the picture in hand, unless its camera does not see the weather.
    air: Option<Air>,
    is_reflection: bool,
}

impl RenderFeature for SkyFeature {
    type Component = Weather;

    // It comes after the land, so that it shades only what that leaves.
    const NAME: &str = "outdoors sky";
    const PHASES: &[Phase] = &[Phase::Opaque, Phase::Transparent];

    fn new(device: &ViewDevice) -> Result<Self> {
        let bindings = AirBindings::new(device);
        let pipeline = |wgsl, fragment| {
            let mut descriptor = PipelineDescriptor::new(wgsl);
            descriptor.fragment = fragment;
            device.pipeline(descriptor).map(|it| (it.clone(), device.bind_group(it.layout(), bindings.resources())))
        };
        let (sky, rain) = (wgsl!("air", "clouds", "sky"), wgsl!("air", "rain"));
        let pipelines = [pipeline(sky, "sky")?, pipeline(sky, "near_clouds")?, pipeline(rain, "fragment")?];
        Ok(Self { bindings, pipelines, air: None, is_reflection: false })
    }

    fn prepare(&mut self, context: &mut PrepareContext<'_, Self>) -> Result<()> {
        let camera = context.camera();
        self.air = camera.map(|camera| Air::new(context, &camera)).and_then(|(air, weather)| weather.and(Some(air)));
        self.is_reflection = camera.is_some_and(|camera| camera.mirror.is_some());
        self.air.into_iter().for_each(|air| context.write(&self.bindings.uniforms, 0, &[air]));
        Ok(())
    }

    fn draw(&self, context: &mut DrawContext<'_, Self>) {
        let (Some(air), [sky, clouds, rain]) = (&self.air, &self.pipelines) else { return };
        let draws = match context.phase() {
            Phase::Opaque => [(sky, 3), (rain, 0)],
            _ if self.is_reflection => return,
            _ => [(clouds, 3 * u32::from(air.is_among_clouds())), (rain, 6 * (air.rain * DROPS) as u32)],
        };
        for ((pipeline, bind_group), vertices) in draws.into_iter().filter(|(_, vertices)| *vertices > 0) {
            if let Some(pass) = context.begin(pipeline) {
                pass.set_bind_group(1, bind_group, &[]);
                pass.draw(0..vertices, 0..1);
            }
        }
    }

    fn buffer_bytes(&self) -> u64 {
        self.bindings.bytes()
    }
}

//! Encodes the views of a frame: uploads what each picture needs, and runs its passes.

use std::sync::Arc;

use fourfold_core::Result;
use fourfold_profiling::Zone;
use fourfold_render::{FrameViews, Pass, Picture, Plan, Span, Transient, Usage, Use, Work};
use fourfold_scene3d::{Blending, Environment};

use wgpu::{CommandEncoder, LoadOp, StoreOp, TextureView};

use crate::assets::Assets;
use crate::buffers::Upload;
use crate::device::Gpu;
use crate::device_scene::{DeviceScene, GpuScene};
use crate::draws::Draws;
use crate::feature::FeatureInstances;
use crate::inputs::Inputs;
use crate::pipelines::{LightingFeatures, Pipelines, TargetFormats};
use crate::scene::SceneBuffers;
use crate::textures::{self, Role};
use crate::timer::Timer;
use crate::transients::{self, Transients};
use crate::view_assets::ViewAssets;

/// What a pass draws to.
struct Attachments {
    colors: [Option<TextureView>; 2],
    /// They are resolved into the first colour.
    samples: Option<TextureView>,
    depth: Option<TextureView>,
}

impl Attachments {
    fn formats(&self, encoded: bool) -> TargetFormats {
        let format = |view: &Option<TextureView>| view.as_ref().map(|view| view.texture().format());
        let samples = self.samples.as_ref().map_or(1, |view| view.texture().sample_count());
        TargetFormats { colors: self.colors.each_ref().map(format), depth: format(&self.depth), samples, encoded }
    }

    /// Depth is cleared to zero, since it is reversed.
    fn begin<'a>(
        &self,
        clear: wgpu::Color,
        encoder: &'a mut CommandEncoder,
        name: &'static str,
        timer: Option<&mut Timer>,
    ) -> wgpu::RenderPass<'a> {
        let colors = self.colors.each_ref().map(|output| {
            let (view, resolve_target, store) = match &self.samples {
                Some(samples) => (samples, Some(output.as_ref()?), StoreOp::Discard),
                None => (output.as_ref()?, None, StoreOp::Store),
            };
            let ops = wgpu::Operations { load: LoadOp::Clear(clear), store };
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
        });
        let store = if colors[0].is_some() { StoreOp::Discard } else { StoreOp::Store };
        let depth_stencil_attachment = self.depth.as_ref().map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: LoadOp::Clear(0.0), store }),
            stencil_ops: view
                .texture()
                .format()
                .has_stencil_aspect()
                .then_some(wgpu::Operations { load: LoadOp::Clear(0), store }),
        });
        let timestamp_writes = timer.and_then(|timer| timer.pass(name)).map(|(query_set, [first, last])| {
            wgpu::RenderPassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: first,
                end_of_pass_write_index: last,
            }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors[..colors.iter().flatten().count()],
            depth_stencil_attachment,
            timestamp_writes,
            ..Default::default()
        })
    }
}

/// A background of one colour, as a pass is cleared to it. That is much cheaper than drawing it.
fn plain_background(picture: &Picture<'_>, encoded: bool, opaque: bool) -> Option<wgpu::Color> {
    let Environment { top, bottom, backdrop, fog, .. } = picture.environment;
    let alpha = if opaque { 1.0 } else { top.a.clamp(0.0, 1.0) };
    let is_plain = top == bottom && ((backdrop.is_none() && fog.is_none()) || picture.view.is_none());
    let [r, g, b, _] =
        if encoded { top.to_srgb() } else { [top.r, top.g, top.b, 1.0] }.map(|part| f64::from(part * alpha));
    is_plain.then_some(wgpu::Color { r, g, b, a: alpha.into() })
}

/// All that a back end keeps on its device between frames.
pub(crate) struct Painter {
    pub(crate) device: Arc<DeviceScene>,
    scene: SceneBuffers,
    inputs: Inputs,
    features: FeatureInstances,
    view_assets: ViewAssets,
    pub(crate) pipelines: Pipelines,
    transients: Transients,
    pub(crate) timer: Option<Timer>,
}

impl Painter {
    pub(crate) fn new(device: Arc<DeviceScene>, format: wgpu::TextureFormat, samples: u32) -> Self {
        let gpu = &device.gpu;
        let pipelines = Pipelines::new(gpu, format, samples);
        Self {
            device: device.clone(),
            scene: SceneBuffers::new(gpu, &pipelines.layouts, &device.scene.lock().nodes),
            inputs: Inputs::new(gpu),
            features: FeatureInstances::default(),
            view_assets: ViewAssets::default(),
            pipelines,
            transients: Transients::default(),
            timer: Timer::new(gpu),
        }
    }

    fn take_in(
        &mut self,
        (gpu, GpuScene { belt, nodes, assets }): (&Gpu, &mut GpuScene),
        encoder: &mut CommandEncoder,
        picture: &Picture<'_>,
        plan: &Plan,
        opaque: bool,
    ) -> Result<()> {
        if picture.stale.batches {
            self.pipelines.forget_preparations();
        }
        let (upload, layouts) = (&mut Upload::new(gpu, belt, encoder), &self.pipelines.layouts);
        self.view_assets.update(upload, layouts, picture, &mut assets.textures)?;
        if picture.stale.batches {
            assets.update_batches(upload, layouts, picture)?;
        }
        assets.textures.refresh(upload)?;
        nodes.update(upload, picture)?;
        self.scene.update(upload, layouts, picture, nodes)?;
        self.features.prepare(upload, &mut self.pipelines, picture, self.timer.as_mut())?;
        self.inputs.update(upload, picture, plan.finish.atlas.unwrap_or(1), opaque)
    }

    fn perform(
        &mut self,
        (gpu, assets): (&Gpu, &Assets),
        encoder: &mut CommandEncoder,
        picture: &Picture<'_>,
        pass: &Pass,
        onto: &Attachments,
        opaque: bool,
    ) {
        let Self { scene, features, inputs, view_assets, pipelines, transients, timer, .. } = self;
        let is_last_forward = matches!(pass.work, Work::Forward(Span::All | Span::Screen));
        let name = if let Work::Offscreen(feature) = pass.work {
            picture.features[feature].info.name
        } else {
            pass.work.name()
        };
        inputs.bind(gpu, &pipelines.layouts, transients, pass);
        let formats = onto.formats(is_last_forward && picture.environment.blending == Blending::Srgb);
        let has_background = matches!(pass.work, Work::Forward(Span::All | Span::Scene | Span::Refracted));
        let background = plain_background(picture, formats.encoded, opaque).filter(|_| has_background);
        let clear = background.unwrap_or(wgpu::Color::TRANSPARENT);
        let mut draws = Draws {
            pass: &mut onto.begin(clear, encoder, name, timer.as_mut()).forget_lifetime(),
            plan: pass,
            formats,
            is_background_cleared: background.is_some(),
            lighting_features: LightingFeatures::of(picture, pass),
            inputs,
            gpu,
            picture,
            scene,
            features,
            assets,
            view_assets,
            pipelines,
            bound: Default::default(),
        };
        draws.perform();
    }

    /// If `opaque`, nothing is to show through the view's own picture.
    pub(crate) fn encode(
        &mut self,
        gpu: &Gpu,
        frame_views: &mut FrameViews<'_>,
        output: &TextureView,
        opaque: bool,
    ) -> Result<CommandEncoder> {
        let (_zone, device) = (Zone::new("encode"), self.device.clone());
        let shared = &mut *device.scene.lock();
        let (plan, mut encoder) = (frame_views.plan(), gpu.device.create_command_encoder(&Default::default()));
        shared.assets.textures.backlog.begin_frame(self.pipelines.may_be_late());
        if self.transients.update(gpu, &self.pipelines, &plan.textures)? {
            self.inputs.forget_groups();
        }
        self.timer.iter_mut().for_each(Timer::begin);

        for run in plan.passes.chunk_by(|a, b| a.camera_view == b.camera_view) {
            let (picture, is_own) =
                (frame_views.picture(run[0].camera_view), run[0].camera_view + 1 == plan.camera_view_count());
            self.take_in((gpu, shared), &mut encoder, &picture, &plan, opaque && is_own)?;
            for pass in run {
                let view = |number| self.transients.view(number).cloned();
                let mut onto =
                    Attachments { colors: pass.colors.map(view), samples: view(pass.samples), depth: view(pass.depth) };
                if let Some(feed) = &pass.feed {
                    let upload = &mut Upload::new(gpu, &mut shared.belt, &mut encoder);
                    onto.colors[0] =
                        Some(shared.assets.textures.view(upload, textures::Usage::of(Some(feed), Role::Picture))?);
                } else if pass.is_last {
                    onto.colors[0] = Some(output.clone());
                }
                let levels = onto.colors[0].as_ref().filter(|_| pass.work == Work::Forward(Span::Refracted));
                let levels = levels.map(|view| view.texture().clone());
                if let Some(texture) = &levels {
                    if !picture.shows_transmission() {
                        continue;
                    }
                    let first = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
                    onto.colors[0] = Some(texture.create_view(&first));
                }
                self.perform((gpu, &shared.assets), &mut encoder, &picture, pass, &onto, opaque && is_own);
                if let Some(texture) = &levels {
                    shared.assets.textures.fill_levels(&mut Upload::new(gpu, &mut shared.belt, &mut encoder), texture);
                }
            }
        }
        shared
            .assets
            .textures
            .warnings
            .drain(..)
            .chain(self.features.warnings.drain(..))
            .for_each(|warning| frame_views.warn(warning));
        self.view_assets.end_frame();
        shared.belt.finish_and_recall_on_submit(&encoder);
        self.timer.iter_mut().for_each(|timer| timer.end(&mut encoder));
        Ok(encoder)
    }

    /// Runs the prepass over every mesh of the view's own picture.
    pub(crate) fn encode_ids(
        &mut self,
        gpu: &Gpu,
        frame_views: &mut FrameViews<'_>,
    ) -> Result<(CommandEncoder, wgpu::Texture)> {
        let device = self.device.clone();
        let shared = &mut *device.scene.lock();
        let (plan, size, mut encoder) =
            (frame_views.plan(), frame_views.size(), gpu.device.create_command_encoder(&Default::default()));
        let [prepass, depth] = [Use::Prepass, Use::PrepassDepth]
            .map(|purpose| transients::make(gpu, &self.pipelines, Transient { purpose, size }));
        let texture = prepass.as_ref().expect("only samples go unmade").texture().clone();
        let (picture, onto) =
            (frame_views.own_picture(), Attachments { colors: [prepass, None], samples: None, depth });
        shared.assets.textures.backlog.begin_frame(false);
        self.take_in((gpu, shared), &mut encoder, &picture, &plan, false)?;
        self.perform((gpu, &shared.assets), &mut encoder, &picture, &Pass::new(0, Work::Ids), &onto, false);
        shared.belt.finish_and_recall_on_submit(&encoder);
        Ok((encoder, texture))
    }

    pub(crate) fn usage(&self) -> Usage {
        let shared = self.device.scene.lock();
        Usage {
            texture_bytes: self.transients.bytes() + self.inputs.texture_bytes(),
            buffer_bytes: self.scene.bytes() + self.features.buffer_bytes() + self.inputs.buffer_bytes(),
            scene_id: self.device.id,
            scene_texture_bytes: shared.assets.textures.bytes(),
            scene_buffer_bytes: shared.assets.buffer_bytes + shared.nodes.bytes(),
            gpu_time: self.timer.as_ref().and_then(|timer| timer.latest),
        }
    }
}

//! The back end that needs no GPU. It draws shapes, sprites, text, masks and widgets, to a window or into pixels.
//!
//! Vello's sparse strips give the coverage of outlines. Paints and blending are worked out here, in linear light and in
//! perspective, so that a picture is like the GPU's. The picture is drawn in bands, each by one thread.

mod band;
mod commands;
mod graph;
mod groups;
mod images;
mod ink;
mod light;
mod omissions;
mod outlines;
mod polygons;
mod projection;
mod shapes;
mod strands;
mod window;

use std::sync::Arc;

use fourfold_core::{Error, ErrorCode, Result, Size, require};
use fourfold_profiling::Zone;
use fourfold_render::{
    Backend, Capabilities, Drawn, FrameViews, GpuSettings, HostDispatcher, MissingPipelines, TextureFormat, Usage,
    Window,
};
use fourfold_texture::Texture;

use band::Layout;
use commands::Commands;
pub use groups::GroupRaster;
use images::Images;
use omissions::Omissions;
use polygons::Polygons;
use window::WindowSurface;

const LONGEST_SIDE: u32 = 16_384;

/// Draws one view's pictures on the CPU.
pub struct RasterBackend {
    window: Option<WindowSurface>,
    /// The latest frame, if there is no window.
    offscreen: Vec<u32>,
    painter: Painter,
    is_fallback: bool,
    is_broken: bool,
}

/// What is kept from one frame to the next.
struct Painter {
    images: Images,
    polygons: Polygons,
    omissions: Omissions,
}

impl RasterBackend {
    /// For a window, call this on the thread of its event loop. `in_place_of` is why no GPU draws, if one was wanted.
    pub fn new(window: Option<Arc<dyn Window>>, settings: &GpuSettings, in_place_of: Option<&Error>) -> Result<Self> {
        require!(settings.api.is_none(), "the CPU back end draws with no graphics API");
        require!(
            window.is_none() || !(settings.transparent || settings.present_mode.is_some()),
            "the CPU back end has no transparent windows and no choice of present mode"
        );
        Ok(Self {
            window: window.map(WindowSurface::new).transpose()?,
            offscreen: Vec::new(),
            painter: Painter {
                images: Images::default(),
                polygons: Polygons::default(),
                omissions: Omissions::new(in_place_of),
            },
            is_fallback: in_place_of.is_some(),
            is_broken: false,
        })
    }

    fn check(&self) -> Result<()> {
        if self.is_broken { Err(Error::new(ErrorCode::DeviceLost, "the CPU back end was reset")) } else { Ok(()) }
    }
}

fn bytes_of(pixels: Vec<u32>) -> Vec<u8> {
    pixels.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn area(size: Size) -> usize {
    size.width as usize * size.height as usize
}

/// Draws the pictures of the cameras that the scene shows, and then the view's own.
fn paint(
    frame_views: &mut FrameViews<'_>,
    Painter { images, polygons, omissions }: &mut Painter,
    pixels: &mut [u32],
    layout: Layout,
) -> Result<()> {
    let _zone = Zone::new("rasterize");
    polygons.sweep();
    for pass in frame_views.plan().passes.iter().filter(|pass| pass.is_last) {
        let picture = frame_views.picture(pass.camera_view);
        omissions.note(&picture);
        images.sweep(&picture);
        let (commands, size) = (Commands::of(&picture, images, polygons), picture.extent.size);
        if let Some(feed) = &pass.feed {
            let mut fed = vec![0; area(size)];
            band::draw(&picture, &commands, &mut fed, Layout::Rgba);
            images.feed(feed, Texture::from_rgba(size, bytes_of(fed))?);
        } else {
            band::draw(&picture, &commands, pixels, layout);
        }
    }
    omissions.take_warning().into_iter().for_each(|warning| frame_views.warn(warning));
    Ok(())
}

impl Backend for RasterBackend {
    fn capabilities(&self) -> Capabilities {
        let mut found = Capabilities::default();
        (found.adapter, found.software, found.fallback) = ("the CPU".into(), true, self.is_fallback);
        (found.max_texture_side, found.max_samples) = (LONGEST_SIDE, 1);
        found.texture_formats = vec![TextureFormat::Rgba8, TextureFormat::Rgba8Srgb];
        found
    }

    fn set_dispatcher(&mut self, dispatcher: HostDispatcher) {
        self.painter.images.alarm = Some(dispatcher.alarm);
    }

    fn break_device(&mut self) {
        self.is_broken = true;
    }

    fn check_size(&self, size: Size) -> Result<()> {
        if size.width.max(size.height) > LONGEST_SIDE {
            let message =
                format!("a picture of {size} is beyond the CPU back end's limit of {LONGEST_SIDE} pixels a side");
            return Err(Error::new(ErrorCode::UnsupportedGpuFeature, message));
        }
        Ok(())
    }

    fn acquire(&mut self, size: Size) -> Result<Option<Size>> {
        self.check().and(self.check_size(size)).map(|()| Some(size))
    }

    fn draw(&mut self, frame_views: &mut FrameViews<'_>, _: MissingPipelines) -> Result<Drawn> {
        let (size, painter) = (frame_views.size(), &mut self.painter);
        if let Some(window) = &mut self.window {
            window.present(size, |pixels| paint(frame_views, painter, pixels, Layout::Window))?;
        } else {
            self.offscreen.resize(area(size), 0);
            paint(frame_views, painter, &mut self.offscreen, Layout::Rgba)?;
        }
        Ok(Drawn::Whole)
    }

    fn capture(&mut self, frame_views: &mut FrameViews<'_>) -> Result<Vec<u8>> {
        self.check().and(self.check_size(frame_views.size()))?;
        let mut pixels = vec![0; area(frame_views.size())];
        paint(frame_views, &mut self.painter, &mut pixels, Layout::Rgba)?;
        Ok(bytes_of(pixels))
    }

    fn usage(&self) -> Usage {
        Usage { texture_bytes: self.painter.images.bytes() + size_of_val(&*self.offscreen) as u64, ..Usage::default() }
    }
}

//! A back end that draws nothing, for a view that only has to be laid out and pointed at.

use fourfold_core::{Error, ErrorCode, Result};

use crate::{Backend, Capabilities, Drawn, FrameViews, MissingPipelines};

pub struct Blank;

fn no_picture() -> Error {
    Error::new(ErrorCode::InvalidApplicationState, "a blank target has no picture. Use `Target::offscreen`")
}

impl Backend for Blank {
    fn capabilities(&self) -> Capabilities {
        Capabilities { adapter: "a blank target".into(), ..Capabilities::default() }
    }

    fn places_nodes(&self) -> bool {
        true
    }

    fn draw(&mut self, frame_views: &mut FrameViews<'_>, _: MissingPipelines) -> Result<Drawn> {
        (0..frame_views.plan().camera_view_count()).for_each(|camera_view| _ = frame_views.picture(camera_view));
        Ok(Drawn::Whole)
    }

    fn capture(&mut self, _: &mut FrameViews<'_>) -> Result<Vec<u8>> {
        Err(no_picture())
    }

    fn capture_slots(&mut self, _: &mut FrameViews<'_>) -> Result<Vec<u32>> {
        Err(no_picture())
    }
}

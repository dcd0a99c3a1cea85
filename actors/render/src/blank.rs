//! A back end that draws nothing, for a view that only has to be laid out and pointed at.

use fourfold_messages::{Error, ErrorCode, Result, Size};

use crate::{Backend, Capabilities, Courier, Drawn, Film, MissingPipelines, PassTime, Usage};

pub struct Blank;

fn no_picture() -> Error {
    Error::new(ErrorCode::InvalidApplicationState, "a blank target has no picture. Use `Target::offscreen`")
}

impl Backend for Blank {
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn set_courier(&mut self, _: Courier) {}

    fn break_device(&mut self) {}

    fn check_size(&self, _: Size) -> Result<()> {
        Ok(())
    }

    fn acquire(&mut self, size: Size) -> Result<Option<Size>> {
        Ok(Some(size))
    }

    fn draw(&mut self, film: &mut Film<'_>, _: MissingPipelines) -> Result<Drawn> {
        (0..film.plan().shot_count()).for_each(|shot| _ = film.picture(shot));
        Ok(Drawn::Whole)
    }

    fn capture(&mut self, _: &mut Film<'_>) -> Result<Vec<u8>> {
        Err(no_picture())
    }

    fn capture_slots(&mut self, _: &mut Film<'_>) -> Result<Vec<u32>> {
        Err(no_picture())
    }

    fn pass_times(&self) -> &[PassTime] {
        &[]
    }

    fn usage(&self) -> Usage {
        Usage::default()
    }
}

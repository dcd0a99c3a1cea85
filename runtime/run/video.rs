//! Piping pictures to ffmpeg.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use fourfold_core::require;

use crate::{Error, ErrorCode, Result, Screenshot, Size};

/// Most encoders need even sides, and players take a video's colours to be Rec. 709's.
const FILTERS: &str = "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709";

/// It is written under another name until it is whole, so a failure leaves no part of one.
pub(super) struct Video {
    encoder: Child,
    draft: PathBuf,
    file: PathBuf,
}

impl Video {
    pub(super) fn begin(file: &Path, size: Size, rate: f64) -> Result<Self> {
        require!(!file.exists(), "{} exists already. Move it, or name another file", file.display());
        let ending = file.extension().unwrap_or_default();
        let draft = file.with_file_name(format!(".fourfold-{}.video", std::process::id())).with_extension(ending);
        let mut output = std::ffi::OsString::from("file:");
        output.push(&draft);
        let mut command = Command::new("ffmpeg");
        command.args([
            "-loglevel",
            "error",
            "-y",
            "-f",
            "rawvideo",
            "-pixel_format",
            "rgba",
            "-video_size",
            &size.to_string(),
        ]);
        command.args(["-framerate", &rate.to_string(), "-i", "pipe:0", "-vf", FILTERS, "-colorspace", "bt709"]);
        if !ending.eq_ignore_ascii_case("gif") {
            command.args(["-pix_fmt", "yuv420p"]);
        }
        let encoder = command.arg(output).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().map_err(|error| {
            Error::new(ErrorCode::Io, "a video needs the program ffmpeg. Install it, or use `--frames`")
                .caused_by(error)
        })?;
        Ok(Self { encoder, draft, file: file.into() })
    }

    fn failure(&self) -> Error {
        Error::new(ErrorCode::Io, format!("ffmpeg cannot write {}", self.file.display()))
    }

    pub(super) fn add(&mut self, picture: &Screenshot) -> Result<()> {
        let written = self.encoder.stdin.iter_mut().try_for_each(|pipe| pipe.write_all(picture.rgba()));
        written.map_err(|_| self.failure())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        match self.encoder.wait() {
            Ok(status) if status.success() => {
                std::fs::rename(&self.draft, &self.file).map_err(|it| self.failure().caused_by(it))
            }
            _ => Err(self.failure()),
        }
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        _ = (self.encoder.kill(), self.encoder.wait(), std::fs::remove_file(&self.draft));
    }
}

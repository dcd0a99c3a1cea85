//! Textures. Each image is decoded once, when it is first used.

use fourfold_core::{Error, ErrorCode, Result};
use fourfold_texture::{Filter, Mipmaps, Texture, Wrap};
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::document::{Document, known};
use super::{Omissions, damaged, extensions};
use crate::pictures::by_path_or_name;

pub(super) struct Textures<'a> {
    document: &'a Document<'a>,
    /// Each that has been tried, or why it is missing.
    images: Vec<Option<Result<Texture>>>,
}

impl<'a> Textures<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self { document, images: vec![None; document.root.images.len()] }
    }

    /// It leaves out one whose image is missing or damaged.
    pub(super) fn get(&mut self, index: Index<json::Texture>, omissions: &mut Omissions) -> Result<Option<Texture>> {
        let (texture, mut causes) = (self.document.get("texture", index)?, Vec::new());
        for image in extensions::images(texture)? {
            let source = self.document.get("image", image)?;
            let tried = match &mut self.images[image.value()] {
                Some(tried) => tried,
                empty => {
                    empty.insert(decode(self.document, source).map_err(|it| it.context(format_args!("image {image}")))?)
                }
            };
            match tried {
                Ok(found) => {
                    let sampler = texture.sampler.map(|sampler| self.document.get("sampler", sampler)).transpose()?;
                    return sampler
                        .map_or_else(|| Ok(found.clone()), |sampler| sampled(found.clone(), sampler))
                        .map(Some);
                }
                Err(error) => causes.push(format!("image {image}: {error:#}")),
            }
        }
        let cause = causes.into_iter().next().unwrap_or_else(|| "it names no image".into());
        omissions.insert(format!("texture {index} is left out: {cause}"));
        Ok(None)
    }
}

fn sampled(texture: Texture, sampler: &Sampler) -> Result<Texture> {
    let wrap = |mode| {
        known("wrapping mode", mode).map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::ClampToEdge => Wrap::Clamp,
        })
    };
    let filter =
        if sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest)) { Filter::Nearest } else { Filter::Linear };
    let (min_filter, mipmaps) = match sampler.min_filter {
        Some(Checked::Valid(MinFilter::Nearest)) => (Filter::Nearest, Mipmaps::Off),
        Some(Checked::Valid(MinFilter::Linear)) => (Filter::Linear, Mipmaps::Off),
        Some(Checked::Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, Mipmaps::Nearest),
        Some(Checked::Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Mipmaps::Nearest),
        Some(Checked::Valid(MinFilter::NearestMipmapLinear)) => (Filter::Nearest, Mipmaps::Linear),
        _ => (Filter::Linear, Mipmaps::Linear),
    };
    Ok(texture.wrap(wrap(&sampler.wrap_s)?, wrap(&sampler.wrap_t)?).filter(filter).min_filter(min_filter, mipmaps))
}

/// The outer error refuses the whole file. It is for a picture that is past a limit, and for a read that may succeed later.
fn decode(document: &Document<'_>, image: &json::Image) -> Result<Result<Texture>> {
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => {
            let bytes = document.view(view)?.0;
            document.import.reserve(bytes.len() as u64)?;
            Ok(bytes.to_vec().into())
        }
        (None, Some(uri)) if uri.starts_with("data:") => document.fetch(uri),
        (None, Some(uri)) => by_path_or_name("", uri, |uri| document.fetch(uri)),
        (None, None) => Err(damaged("it has neither a URI nor a buffer view")),
    };
    let unless = |code: ErrorCode, error: Error| if error.code() == code { Err(error) } else { Ok(Err(error)) };
    match bytes.map(|bytes| document.import.texture(bytes)) {
        Ok(Ok(texture)) => Ok(Ok(texture.anisotropy(8))),
        Ok(Err(error)) => unless(ErrorCode::UntrustedInputRejected, error),
        Err(error) => unless(ErrorCode::Io, error),
    }
}

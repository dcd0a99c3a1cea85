//! What every call does at the boundary: it reads C's pointers, and turns an error or a panic into a status.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::ptr::NonNull;

use fourfold::{Error, ErrorCode, Result, catching};

/// How a call went.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FourfoldStatus {
    Ok,
    /// A runtime, a view or a node is 0, or has gone.
    StaleHandle,
    /// An argument is null or is refused.
    InvalidValue,
    /// There is no such component or name.
    NotFound,
    /// The call is not allowed on this thread, or at this time.
    Misuse,
    /// A file cannot be read or written, or its content is refused.
    File,
    /// Anything else, such as a lack of a GPU or a run that has failed.
    Failed,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidValue, message.into())
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Runs the body of a call.
pub(crate) fn guarded(call: impl FnOnce() -> Result<()>) -> FourfoldStatus {
    let Err(error) = catching(call) else { return FourfoldStatus::Ok };
    // A call from a destructor at exit may come after this thread's storage has gone.
    _ = MESSAGE.try_with(|message| message.replace(c_string(&format!("{error:#}"))));
    use ErrorCode::*;
    match error.code() {
        StaleHandle => FourfoldStatus::StaleHandle,
        InvalidValue | InvalidSceneGraph | InvalidSelector => FourfoldStatus::InvalidValue,
        NotFound => FourfoldStatus::NotFound,
        InvalidApplicationState => FourfoldStatus::Misuse,
        AssetLoadFailed | UntrustedInputRejected | InvalidData | UnsupportedVersion | Io => FourfoldStatus::File,
        _ => FourfoldStatus::Failed,
    }
}

pub(crate) unsafe fn optional_text<'a>(text: *const c_char, name: &str) -> Result<Option<&'a str>> {
    // SAFETY: The header asks for a closing NUL, and for text that lasts through the call.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}

pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str> {
    unsafe { optional_text(text, name) }?.ok_or_else(|| invalid(format!("`{name}` is null")))
}

pub(crate) unsafe fn list<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    let first = Output::of_many(first.cast_mut(), count, name)?.0;
    // SAFETY: It is not null, and the header asks for so many items there.
    Ok(unsafe { std::slice::from_raw_parts(first.as_ptr(), count) })
}

/// Where a call puts its results, and how many fit. It is checked before the call does anything.
pub(crate) struct Output<T>(NonNull<T>, usize);

impl<T> Output<T> {
    pub(crate) fn of(place: *mut T, name: &str) -> Result<Self> {
        Self::of_many(place, 1, name)
    }

    /// Nothing is written if it is null.
    pub(crate) fn optional(place: *mut T) -> Self {
        NonNull::new(place).map_or(Self(NonNull::dangling(), 0), |place| Self(place, 1))
    }

    pub(crate) fn of_many(first: *mut T, count: usize, name: &str) -> Result<Self> {
        if count > isize::MAX as usize / size_of::<T>() {
            return Err(invalid(format!("`{name}` cannot have {count} items")));
        }
        let first = if count == 0 { Some(NonNull::dangling()) } else { NonNull::new(first) };
        first.map(|first| Self(first, count)).ok_or_else(|| invalid(format!("`{name}` is null")))
    }

    pub(crate) unsafe fn put(self, values: impl IntoIterator<Item = T>) {
        for (index, value) in values.into_iter().take(self.1).enumerate() {
            // SAFETY: The header asks for room for so many. What is there may not be initialised, and is not read.
            unsafe { self.0.add(index).write(value) };
        }
    }
}

/// The message of this thread's latest call that failed. It lasts until another fails. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn fourfold_error() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Frees text that a call gave you. It may be null. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fourfold_free(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: All such text comes from `CString::into_raw`.
        drop(unsafe { CString::from_raw(text) });
    }
}

//! The one error type, and warnings for what the runtime can carry on past.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::NodeId;

/// A result whose error is fourfold's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong. Codes are stable; messages may be reworded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorCode {
    /// The node was despawned or the view removed, or it never belonged here.
    StaleHandle,
    /// The node lacks a component, or the world a resource, that the call needs.
    NotFound,
    /// A value is not finite or is out of range.
    InvalidValue,
    /// The edit would make a cycle or give two nodes one stable id, or a component does not fit where its node is.
    InvalidSceneGraph,
    /// A selector does not parse.
    InvalidSelector,
    /// The call does not fit the runtime's state or the calling thread.
    InvalidApplicationState,
    /// A file is missing or damaged, or needs a feature that is not supported.
    AssetLoadFailed,
    /// A file is past one of the limits on reading, or names something outside its asset root.
    UntrustedInputRejected,
    /// A snapshot or a recording is damaged, is not one, or is from another program or solver.
    InvalidData,
    /// A scene, a snapshot or a recording is in a newer format than this version reads.
    UnsupportedVersion,
    /// A replay came to another state than the run that was recorded.
    ReplayDiverged,
    /// The solver of that physics world has no such shape, joint or soft body.
    UnsupportedPhysicsFeature,
    /// A solver is unknown, or its state cannot be written or read.
    SolverFailed,
    /// The program was built without a Cargo feature that this needs.
    MissingFeature,
    /// There is no display, or the window could not be made.
    WindowFailed,
    /// There is no usable GPU adapter, device or surface.
    RendererInitializationFailed,
    /// The scene or the picture is beyond the GPU's limits.
    UnsupportedGpuFeature,
    /// The GPU's device or the window's surface was lost, and has not been restored yet.
    DeviceLost,
    /// The application's WGSL is not valid.
    ShaderCompilationFailed,
    /// A render graph has a cycle, or a pass that cannot have its inputs.
    InvalidRenderGraph,
    /// The GPU ran out of memory, or refused a frame.
    RenderFailed,
    /// A file could not be read or written, or a thread could not be started.
    Io,
    /// A plugin cannot be installed or uninstalled, or a capability is missing.
    PluginRefused,
    /// A load was cancelled.
    Cancelled,
    /// A load ran out of time.
    TimedOut,
    /// A bounded queue has no room.
    QueueFull,
    /// A system, a handler or an actor panicked.
    Panicked,
    /// For the application's own errors.
    Application,
}

/// A stable code, a message that gives the context, and perhaps a cause.
///
/// `{}` prints the message. `{:#}` and `{:?}` add the causes, so returning one from `main` reads well.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    code: ErrorCode,
    message: String,
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// Says that `what` needs a Cargo feature which is off.
    #[doc(hidden)]
    pub fn missing_feature(what: impl fmt::Display, feature: &str) -> Self {
        Self::new(
            ErrorCode::MissingFeature,
            format!("{what} needs fourfold's `{feature}` feature, and this program was built without it"),
        )
    }

    /// An error with no cause.
    #[cold]
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(Box::new(Details { code, message: message.into(), cause: None }))
    }

    /// Records the error that led to this one.
    #[must_use]
    pub fn caused_by(mut self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.cause = Some(Arc::new(cause));
        self
    }

    /// Puts `context` in front of the message, and keeps the code and the cause.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// What kind of thing went wrong.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }
}

/// So that `?` works on files in a `main` or a command. Add the file's name with [`Error::context`].
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorCode::Io, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match &self.0.cause {
            Some(cause) if f.alternate() => write!(f, ": {cause:#}"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// Returns an [`ErrorCode::InvalidValue`] error with the formatted message unless the condition holds.
#[macro_export]
#[doc(hidden)]
macro_rules! require_value {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::new($crate::ErrorCode::InvalidValue, format!($($message)+)));
        }
    }};
}
pub use require_value as require;

/// The same for how nodes stand to each other, with [`ErrorCode::InvalidSceneGraph`].
#[macro_export]
#[doc(hidden)]
macro_rules! require_related {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::Error::new($crate::ErrorCode::InvalidSceneGraph, format!($($message)+)));
        }
    };
}

/// Runs code that may be the application's, and turns a panic in it into an error.
pub fn catching<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|panic| Err(Error::new(ErrorCode::Panicked, format!("panicked: {}", panic_message(&*panic)))))
}

/// The text that a caught panic carried.
pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningCode {
    /// Two owners want one transform.
    AuthorityConflict,
    /// `insert` replaced a component. `modify` changes one without a warning.
    ComponentReplaced,
    /// A mover or the solver produced a value that is not finite, and was stopped.
    NonFinite,
    /// A mass ratio, a size or a distance is beyond what the solver handles well.
    Unstable,
    /// The recording will not replay in full, or was made by another version.
    NotReplayable,
    /// A stage could not be built or installed.
    StageFailed,
    /// An asset that was to be sent to the world could not be loaded.
    LoadFailed,
    /// A command returned an error.
    CommandFailed,
    /// A command came after the step that it was for.
    CommandLate,
    /// Steps could not keep up with the clock.
    TimeDropped,
    /// Input arrived faster than the simulation took it.
    InputDropped,
    /// Part of the scene or of a model is not drawn or not played.
    Ignored,
    /// The display or the GPU is missing, lost or second best, or a history has filled its budget, and the run goes on.
    Degraded,
    /// Something is probably a mistake, though it is allowed. Only development checks and diagnostics give these.
    Suspicious,
    /// A file was in the way, and is kept under another name.
    FileKept,
}

/// Something wrong that the runtime carried on past.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub code: WarningCode,
    /// The node concerned, which may have been despawned since.
    pub node: Option<NodeId>,
    /// What happened, and what to do about it.
    pub message: String,
}

impl Warning {
    /// A warning about `node`, or about no node in particular.
    pub fn new(code: WarningCode, node: Option<NodeId>, message: impl Into<String>) -> Self {
        Self { code, node, message: message.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

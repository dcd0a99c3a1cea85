//! Waits on a thread that may own windows.
//!
//! On Windows, a swapchain's calls may send a message to its window and wait for the answer. If the window's thread were waiting
//! for the renderer then, neither would go on. So it waits a little at a time, and answers such messages in between.

use std::time::{Duration, Instant};

use flume::{RecvTimeoutError, SendTimeoutError};

const SLICE: Duration = Duration::from_millis(2);

/// Answers what other threads have sent to this one's windows, and returns whether it can have any. Input stays queued.
#[cfg(windows)]
#[expect(unsafe_code)]
fn answer_messages() -> bool {
    use windows_sys::Win32::UI::WindowsAndMessaging::{IsGUIThread, PM_NOREMOVE, PM_QS_SENDMESSAGE, PeekMessageW};

    // SAFETY: The message is only written to, and nothing is taken from the queue.
    unsafe {
        let has_windows = IsGUIThread(0) != 0;
        if has_windows {
            PeekMessageW(std::mem::MaybeUninit::uninit().as_mut_ptr(), 0, 0, 0, PM_NOREMOVE | PM_QS_SENDMESSAGE);
        }
        has_windows
    }
}

#[cfg(not(windows))]
fn answer_messages() -> bool {
    false
}

/// Waits until `attempt` gives a value or the deadline comes. `attempt` gives none only once its own deadline has come.
pub(super) fn wait<T>(deadline: Option<Instant>, mut attempt: impl FnMut(Option<Instant>) -> Option<T>) -> Option<T> {
    while answer_messages() && deadline.is_none_or(|deadline| Instant::now() + SLICE < deadline) {
        if let Some(value) = attempt(Some(Instant::now() + SLICE)) {
            return Some(value);
        }
    }
    attempt(deadline)
}

/// The next message, unless every sender has gone.
pub(crate) fn receive<T>(receiver: &flume::Receiver<T>) -> Option<T> {
    let attempt = |until: Option<Instant>| match until.map(|until| receiver.recv_deadline(until)) {
        Some(Err(RecvTimeoutError::Timeout)) => None,
        Some(received) => Some(received.ok()),
        None => Some(receiver.recv().ok()),
    };
    wait(None, attempt).flatten()
}

/// Waits for room, and returns whether the receiver was still there.
pub(crate) fn send<T>(sender: &flume::Sender<T>, message: T) -> bool {
    let mut unsent = Some(message);
    let attempt = |until: Option<Instant>| {
        let message = unsent.take()?;
        let Some(until) = until else { return Some(sender.send(message).is_ok()) };
        match sender.send_deadline(message, until) {
            Err(SendTimeoutError::Timeout(message)) => {
                unsent = Some(message);
                None
            }
            sent => Some(sent.is_ok()),
        }
    };
    wait(None, attempt) == Some(true)
}

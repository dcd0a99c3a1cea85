#include "FourfoldWidget.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QWindow>
#ifdef Q_OS_WIN
#include <qt_windows.h>
#endif

#include "keys.h"

namespace {

// Its kind is 0 on a platform where Qt does not give its windows out.
FourfoldWindow nativeWindow(WId window) {
#if defined(Q_OS_WIN)
    return {FOURFOLD_WINDOW_WIN32, GetModuleHandle(nullptr), window};
#elif defined(Q_OS_MACOS)
    return {FOURFOLD_WINDOW_APPKIT, nullptr, window};
#else
    const auto *x11 = qGuiApp->nativeInterface<QNativeInterface::QX11Application>();
    return x11 ? FourfoldWindow{FOURFOLD_WINDOW_XCB, x11->connection(), window} : FourfoldWindow{};
#endif
}

uint32_t buttonBits(Qt::MouseButtons buttons) {
    return (buttons & Qt::LeftButton ? FOURFOLD_BUTTON_PRIMARY : 0) | (buttons & Qt::RightButton ? FOURFOLD_BUTTON_SECONDARY : 0)
        | (buttons & Qt::MiddleButton ? FOURFOLD_BUTTON_MIDDLE : 0);
}

} // namespace

FourfoldWidget::FourfoldWidget(FourfoldDriver &driver, Drawing drawing, QWidget *parent)
    : QWidget(parent), m_driver(driver), m_isNative(drawing == Drawing::NativeWindow && nativeWindow(0).kind != 0) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    for (const auto attribute : {Qt::WA_NativeWindow, Qt::WA_PaintOnScreen, Qt::WA_NoSystemBackground}) {
        setAttribute(attribute, m_isNative);
    }
    connect(&driver, &FourfoldDriver::advanced, this, &FourfoldWidget::takeOutput);
}

FourfoldWidget::~FourfoldWidget() {
    removeView();
}

void FourfoldWidget::addView() {
    const FourfoldWindow window = m_isNative ? nativeWindow(winId()) : FourfoldWindow{};
    const QSize pixels = size() * devicePixelRatio();
    m_driver.check(fourfold_add_view(m_driver.runtime(), m_isNative ? &window : nullptr, pixels.width(), pixels.height(), &m_view));
    if (m_isNative) {
        windowHandle()->installEventFilter(this);
    }
}

void FourfoldWidget::removeView() {
    m_frame = {};
    if (m_view) {
        fourfold_remove_view(std::exchange(m_view, 0));
    }
}

void FourfoldWidget::tellSize() {
    const QSize pixels = m_isShown ? size() * devicePixelRatio() : QSize(0, 0);
    fourfold_resize(m_view, pixels.width(), pixels.height(), devicePixelRatio());
}

void FourfoldWidget::takeOutput() {
    const FourfoldOutput before = m_output;
    if (fourfold_take_output(m_view, &m_output) != FOURFOLD_STATUS_OK) {
        return;
    }
    if (m_output.pixels) {
        m_frame = QImage(m_output.pixels, m_output.width, m_output.height, QImage::Format_RGBA8888);
        m_frame.setDevicePixelRatio(devicePixelRatio());
        update();
    }
    if (m_output.copied) {
        QGuiApplication::clipboard()->setText(QString::fromUtf8(m_output.copied));
    }
    if (m_output.over_text != before.over_text) {
        m_output.over_text ? setCursor(Qt::IBeamCursor) : unsetCursor();
    }
    if (m_output.has_caret != before.has_caret) {
        setAttribute(Qt::WA_InputMethodEnabled, m_output.has_caret);
    }
    if (hasFocus() && m_output.compositions_ended != before.compositions_ended) {
        QGuiApplication::inputMethod()->reset();
    }
    if (m_output.has_caret && !std::equal(before.caret, before.caret + 4, m_output.caret)) {
        updateMicroFocus();
    }
}

QVariant FourfoldWidget::inputMethodQuery(Qt::InputMethodQuery query) const {
    const auto &[x, y, width, height] = m_output.caret;
    const QRectF caret(QPointF(x, y) / devicePixelRatio(), QSizeF(width, height) / devicePixelRatio());
    return query == Qt::ImCursorRectangle ? caret.toRect() : QWidget::inputMethodQuery(query);
}

void FourfoldWidget::paintEvent(QPaintEvent *) {
    // A native window that is uncovered needs a frame, and a move to another screen may change the scale.
    if (m_isNative || (!m_frame.isNull() && m_frame.size() != size() * devicePixelRatio())) {
        tellSize();
    }
    if (!m_isNative) {
        QPainter(this).drawImage(0, 0, m_frame);
    }
}

// Qt destroys a native window when its widget is closed or given another parent, and the view must go first.
bool FourfoldWidget::eventFilter(QObject *, QEvent *event) {
    if (event->type() == QEvent::PlatformSurface
        && static_cast<QPlatformSurfaceEvent *>(event)->surfaceEventType() == QPlatformSurfaceEvent::SurfaceAboutToBeDestroyed) {
        removeView();
    }
    return false;
}

bool FourfoldWidget::event(QEvent *event) {
    switch (event->type()) {
    case QEvent::Show:
        if (!m_view) {
            addView();
        }
        [[fallthrough]];
    case QEvent::Hide:
        m_isShown = event->type() == QEvent::Show;
        [[fallthrough]];
    case QEvent::Resize:
        tellSize();
        break;
    case QEvent::FocusOut:
        m_heldKeys.clear();
        fourfold_focus_lost(m_view);
        break;
    case QEvent::Leave:
        fourfold_pointer_left(m_view);
        break;
    default:
        if (m_view && forward(event)) {
            event->accept();
            return true;
        }
    }
    return QWidget::event(event);
}

// Returns whether the view has taken it. If a call here fails the run has ended, which the driver reports.
bool FourfoldWidget::forward(QEvent *event) {
    switch (event->type()) {
    case QEvent::MouseMove:
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseButtonRelease:
    case QEvent::Wheel: {
        const auto *pointer = static_cast<QSinglePointEvent *>(event);
        const QPointF place = pointer->position() * devicePixelRatio();
        fourfold_pointer(m_view, place.x(), place.y(), buttonBits(pointer->buttons()), modifierBits(pointer->modifiers()));
        if (event->type() == QEvent::Wheel) {
            const QPointF notches = QPointF(static_cast<QWheelEvent *>(event)->angleDelta()) / QWheelEvent::DefaultDeltasPerStep;
            fourfold_scroll(m_view, notches.x(), notches.y());
        }
        return true;
    }
    case QEvent::ShortcutOverride: {
        // While the user types, the application's shortcuts give way to text and its editing.
        const auto *key = static_cast<QKeyEvent *>(event);
        const auto edits = {QKeySequence::Copy, QKeySequence::Cut, QKeySequence::Paste, QKeySequence::SelectAll, QKeySequence::Undo, QKeySequence::Redo};
        const bool isEdit = std::any_of(edits.begin(), edits.end(), [key](auto edit) { return key->matches(edit); });
        return m_output.has_caret && (isEdit || !(key->modifiers() & ~(Qt::ShiftModifier | Qt::KeypadModifier)));
    }
    case QEvent::KeyPress:
    case QEvent::KeyRelease: {
        // Unless the user is typing, Tab goes on to Qt's next widget.
        auto *key = static_cast<QKeyEvent *>(event);
        const bool isTaken = m_output.has_caret || (key->key() != Qt::Key_Tab && key->key() != Qt::Key_Backtab);
        if (isTaken) {
            forwardKey(key);
        }
        return isTaken;
    }
    case QEvent::InputMethod: {
        const auto *input = static_cast<QInputMethodEvent *>(event);
        if (!input->commitString().isEmpty()) {
            fourfold_text(m_view, input->commitString().toUtf8(), false);
        }
        fourfold_text(m_view, input->preeditString().toUtf8(), true);
        return true;
    }
    default:
        return false;
    }
}

void FourfoldWidget::forwardKey(QKeyEvent *event) {
    const bool isPress = event->type() == QEvent::KeyPress;
    if (!isPress && event->isAutoRepeat()) {
        return;
    }
    const QByteArray name = isPress ? m_heldKeys[event->nativeScanCode()] = keyName(*event) : m_heldKeys.take(event->nativeScanCode());
    const uint32_t action = !isPress ? FOURFOLD_KEY_RELEASED : event->isAutoRepeat() ? FOURFOLD_KEY_REPEATED : FOURFOLD_KEY_PRESSED;
    if (!name.isEmpty()) {
        fourfold_key(m_view, name, action, modifierBits(event->modifiers()));
    }
    if (isPress && event->matches(QKeySequence::Paste)) {
        fourfold_text(m_view, QGuiApplication::clipboard()->text().toUtf8(), false);
    } else if (isPress && !event->text().isEmpty() && event->text().front().category() != QChar::Other_Control) {
        // Control with Alt is AltGr on Windows, which types.
        const auto held = event->modifiers() & (Qt::ControlModifier | Qt::AltModifier);
        if (held != Qt::ControlModifier) {
            fourfold_text(m_view, event->text().toUtf8(), false);
        }
    }
}

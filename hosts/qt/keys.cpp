#include "keys.h"

#include <QHash>
#include <fourfold.h>

// On macOS, Qt calls the Command key Control, and the Control key Meta.
#ifdef Q_OS_MACOS
static constexpr bool areSwapped = true;
#else
static constexpr bool areSwapped = false;
#endif

QByteArray keyName(const QKeyEvent &event) {
    static const QHash<int, QByteArray> names = {
        {Qt::Key_Left, "ArrowLeft"}, {Qt::Key_Right, "ArrowRight"}, {Qt::Key_Up, "ArrowUp"}, {Qt::Key_Down, "ArrowDown"},
        {Qt::Key_Home, "Home"}, {Qt::Key_End, "End"}, {Qt::Key_PageUp, "PageUp"}, {Qt::Key_PageDown, "PageDown"},
        {Qt::Key_Insert, "Insert"}, {Qt::Key_Delete, "Delete"}, {Qt::Key_Backspace, "Backspace"}, {Qt::Key_Space, "Space"},
        {Qt::Key_Return, "Enter"}, {Qt::Key_Enter, "Enter"}, {Qt::Key_Escape, "Escape"}, {Qt::Key_Tab, "Tab"}, {Qt::Key_Backtab, "Tab"},
        {Qt::Key_QuoteLeft, "Backquote"}, {Qt::Key_Minus, "Minus"}, {Qt::Key_Equal, "Equal"}, {Qt::Key_Backslash, "Backslash"},
        {Qt::Key_BracketLeft, "BracketLeft"}, {Qt::Key_BracketRight, "BracketRight"}, {Qt::Key_Semicolon, "Semicolon"},
        {Qt::Key_Apostrophe, "Quote"}, {Qt::Key_Comma, "Comma"}, {Qt::Key_Period, "Period"}, {Qt::Key_Slash, "Slash"},
        {Qt::Key_Shift, "ShiftLeft"}, {Qt::Key_Alt, "AltLeft"},
        {Qt::Key_Control, areSwapped ? "SuperLeft" : "ControlLeft"}, {Qt::Key_Meta, areSwapped ? "ControlLeft" : "SuperLeft"},
    };
    const int key = event.key();
    if (key >= Qt::Key_A && key <= Qt::Key_Z) {
        return QByteArray(1, char(key));
    }
    if (key >= Qt::Key_0 && key <= Qt::Key_9) {
        return QByteArray(event.modifiers() & Qt::KeypadModifier ? "Numpad" : "Digit") + char(key);
    }
    if (key >= Qt::Key_F1 && key <= Qt::Key_F12) {
        return "F" + QByteArray::number(key - Qt::Key_F1 + 1);
    }
    return names.value(key);
}

uint32_t modifierBits(Qt::KeyboardModifiers modifiers) {
    const auto control = areSwapped ? Qt::MetaModifier : Qt::ControlModifier;
    const auto super = areSwapped ? Qt::ControlModifier : Qt::MetaModifier;
    return (modifiers & Qt::ShiftModifier ? FOURFOLD_MODIFIER_SHIFT : 0) | (modifiers & control ? FOURFOLD_MODIFIER_CONTROL : 0)
        | (modifiers & Qt::AltModifier ? FOURFOLD_MODIFIER_ALT : 0) | (modifiers & super ? FOURFOLD_MODIFIER_SUPER : 0);
}

// Qt's keys in fourfold's terms.
#pragma once

#include <QKeyEvent>

// It is empty for a key that fourfold has no name for. Qt knows a key by what it types, and not by its place.
QByteArray keyName(const QKeyEvent &event);

uint32_t modifierBits(Qt::KeyboardModifiers modifiers);

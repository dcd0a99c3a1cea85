#pragma once

#include <QHash>
#include <QImage>
#include <QWidget>

#include "FourfoldDriver.h"

// A widget that shows one view of a driver's world, and gives it the user's input.
class FourfoldWidget : public QWidget {
    Q_OBJECT

public:
    enum class Drawing {
        // Each frame is copied and painted as an image. It works everywhere, and other widgets can lie over it.
        Pixels,
        // It is drawn straight into a native window, with no copy. On Wayland it gets pixels all the same.
        NativeWindow,
    };

    explicit FourfoldWidget(FourfoldDriver &driver, Drawing drawing = Drawing::Pixels, QWidget *parent = nullptr);
    ~FourfoldWidget() override;

    // For the calls of fourfold.h. It is 0 until the widget is shown, and changes if its native window is replaced.
    FourfoldView view() const { return m_view; }

    QSize sizeHint() const override { return {640, 480}; }
    QPaintEngine *paintEngine() const override { return m_isNative ? nullptr : QWidget::paintEngine(); }
    QVariant inputMethodQuery(Qt::InputMethodQuery query) const override;

protected:
    bool event(QEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

private:
    void addView();
    void removeView();
    void tellSize();
    void takeOutput();
    bool forward(QEvent *event);
    void forwardKey(QKeyEvent *event);

    FourfoldDriver &m_driver;
    const bool m_isNative;
    bool m_isShown = false;
    FourfoldView m_view = 0;
    FourfoldOutput m_output = {};
    // It points into the view's latest frame.
    QImage m_frame;
    // By scan code, the name that each held key went down with. Shift may have changed its meaning since.
    QHash<quint32, QByteArray> m_heldKeys;
};

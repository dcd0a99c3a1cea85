#pragma once

#include <QJsonArray>
#include <QObject>
#include <QThreadPool>
#include <QTimer>
#include <fourfold.h>
#include <functional>

// Owns a runtime, and drives it from Qt's event loop. It must outlive its widgets.
class FourfoldDriver : public QObject {
    Q_OBJECT

public:
    // It sets the options' callbacks itself. `onStep` is called as `on_step` is.
    explicit FourfoldDriver(FourfoldOptions options = {}, std::function<void(FourfoldRuntime, uint64_t)> onStep = {});
    ~FourfoldDriver() override;

    // For the calls of fourfold.h. It is 0 if the runtime could not start.
    FourfoldRuntime runtime() const { return m_runtime; }

    // Returns whether a call succeeded, and emits `failed` if it did not. Any thread may call it.
    bool check(FourfoldStatus status);

    // Makes a world call on a worker, so that a slow step or a large file does not hold up the user interface. Calls keep their
    // order. If it succeeds, `then` is called on this object's thread.
    void post(std::function<FourfoldStatus(FourfoldRuntime)> call, std::function<void()> then = {});

    // Fetches what `fourfold_get_tree` gives, in the same way.
    void fetchTree(std::function<void(const QJsonArray &)> then);

signals:
    // Its text lasts only until the slot returns. A warning also goes to Qt's log.
    void happened(const FourfoldEvent &event);
    // The message also goes to Qt's log.
    void failed(const QString &message);
    // Views may have new output.
    void advanced();

private:
    void advance();

    FourfoldRuntime m_runtime = 0;
    std::function<void(FourfoldRuntime, uint64_t)> m_onStep;
    QTimer m_timer;
    QThreadPool m_worker;
    bool m_hasFailed = false;
};

#include "FourfoldDriver.h"

#include <QJsonDocument>
#include <memory>

FourfoldDriver::FourfoldDriver(FourfoldOptions options, std::function<void(FourfoldRuntime, uint64_t)> onStep)
    : m_onStep(std::move(onStep)) {
    m_worker.setMaxThreadCount(1);
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    connect(&m_timer, &QTimer::timeout, this, &FourfoldDriver::advance);

    options.user = this;
    // A timer lets Qt see to input and painting between two calls, however often it is woken.
    options.on_wake = [](void *user) {
        auto *self = static_cast<FourfoldDriver *>(user);
        QMetaObject::invokeMethod(self, [self] { self->m_timer.start(0); }, Qt::QueuedConnection);
    };
    options.on_step = nullptr;
    if (m_onStep) {
        options.on_step = [](void *user, FourfoldRuntime runtime, uint64_t step) {
            static_cast<FourfoldDriver *>(user)->m_onStep(runtime, step);
        };
    }
    check(fourfold_create(&options, &m_runtime));
}

FourfoldDriver::~FourfoldDriver() {
    // What has been posted is still done. In the main-thread mode it needs this thread for that.
    while (!m_worker.waitForDone(1)) {
        fourfold_advance(m_runtime, nullptr);
    }
    if (m_runtime && fourfold_destroy(m_runtime) != FOURFOLD_STATUS_OK && !m_hasFailed) {
        qWarning("%s", fourfold_error());
    }
}

bool FourfoldDriver::check(FourfoldStatus status) {
    if (status != FOURFOLD_STATUS_OK) {
        const QString message = QString::fromUtf8(fourfold_error());
        qWarning("%s", fourfold_error());
        QMetaObject::invokeMethod(this, [this, message] { emit failed(message); }, Qt::QueuedConnection);
    }
    return status == FOURFOLD_STATUS_OK;
}

void FourfoldDriver::post(std::function<FourfoldStatus(FourfoldRuntime)> call, std::function<void()> then) {
    m_worker.start([this, call, then] {
        if (check(call(m_runtime)) && then) {
            QMetaObject::invokeMethod(this, then, Qt::QueuedConnection);
        }
    });
}

void FourfoldDriver::fetchTree(std::function<void(const QJsonArray &)> then) {
    auto nodes = std::make_shared<QJsonArray>();
    auto fetch = [nodes](FourfoldRuntime runtime) {
        char *json = nullptr;
        const FourfoldStatus status = fourfold_get_tree(runtime, &json);
        *nodes = QJsonDocument::fromJson(json).array();
        fourfold_free(json);
        return status;
    };
    post(fetch, [nodes, then] { then(*nodes); });
}

void FourfoldDriver::advance() {
    int32_t wait = -1;
    m_hasFailed = m_hasFailed || !check(fourfold_advance(m_runtime, &wait));
    if (wait >= 0) {
        m_timer.start(wait);
    }
    emit advanced();
    FourfoldEvent event;
    while (check(fourfold_take_event(m_runtime, &event)) && event.kind != FOURFOLD_EVENT_NONE) {
        // A slot that opens a dialog lets later events be taken meanwhile.
        const QByteArray text = event.text;
        event.text = text.constData();
        if (event.kind == FOURFOLD_EVENT_WARNING) {
            qWarning("%s", event.text);
        }
        emit happened(event);
    }
}

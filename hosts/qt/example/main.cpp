// A viewer with a menu, a docked tree and a 3D view. With --slow, each step takes 200 ms, and the window still answers.
#include <FourfoldWidget.h>
#include <QtWidgets>

int main(int argc, char **argv) {
    QApplication application(argc, argv);
    QCommandLineParser flags;
    flags.addOptions({{"mode", "The threading mode", "name", "actors"}, {"native", "Use a native window"}, {"slow", "Take slow steps"}});
    flags.addHelpOption();
    flags.process(application);

    const QByteArray mode = flags.value("mode").toUtf8();
    FourfoldOptions options = {};
    options.mode = mode, options.events = FOURFOLD_EVENT_CLICK | FOURFOLD_EVENT_TEXT;
    FourfoldDriver driver(options, [delay = flags.isSet("slow") ? 200 : 0](auto, auto) { QThread::msleep(delay); });
    if (!driver.runtime()) return 1;

    QMainWindow window;
    using Drawing = FourfoldWidget::Drawing;
    window.setCentralWidget(new FourfoldWidget(driver, flags.isSet("native") ? Drawing::NativeWindow : Drawing::Pixels));
    auto *tree = new QTreeWidget;
    auto *dock = new QDockWidget("Scene");
    tree->setHeaderHidden(true), dock->setWidget(tree), window.addDockWidget(Qt::LeftDockWidgetArea, dock);

    QHash<FourfoldNode, QTreeWidgetItem *> items;
    auto fill = [&](const QJsonArray &nodes) {
        tree->clear(), items = {{0, tree->invisibleRootItem()}};
        for (const QJsonValue &node : nodes) {
            auto *item = new QTreeWidgetItem(items.value(node["parent"].toInteger()), {node["name"].toString(node["id"].toString("node"))});
            item->setData(0, Qt::UserRole, node["node"].toInteger()), items[node["node"].toInteger()] = item;
        }
        tree->expandToDepth(0), window.setWindowTitle("Viewer");
    };
    auto open = [&](const QString &file) {
        driver.post([file](auto runtime) { return fourfold_open_scene(runtime, file.toUtf8()); }, [&] { driver.fetchTree(fill); });
    };
    QObject::connect(tree, &QTreeWidget::currentItemChanged, &window, [&](QTreeWidgetItem *item) {
        const FourfoldNode node = item ? item->data(0, Qt::UserRole).toULongLong() : 0;
        driver.post([node](auto runtime) { return fourfold_set_selection(runtime, &node, node != 0); });
        if (item) window.setWindowTitle("Viewer: " + item->text(0));
    });
    QObject::connect(&driver, &FourfoldDriver::happened, &window, [&](const FourfoldEvent &event) {
        if (event.kind == FOURFOLD_EVENT_CLICK) tree->setCurrentItem(items.value(event.node));
        if (event.kind == FOURFOLD_EVENT_TEXT) window.setWindowTitle(QString("Viewer: ") + event.text);
    });
    QObject::connect(&driver, &FourfoldDriver::failed, &window, [&](const QString &why) { window.statusBar()->showMessage(why); });

    QMenu *menu = window.menuBar()->addMenu("&File");
    menu->addAction("&Open…", &window, [&] {
        if (auto file = QFileDialog::getOpenFileName(&window, {}, {}, "Scenes (*.four.json *.four)"); !file.isEmpty()) open(file);
    });
    menu->addAction("&Pause", &window, [&](bool paused) { fourfold_set_paused(driver.runtime(), paused); })->setCheckable(true);
    menu->addAction("&Quit", &window, &QWidget::close);
    open(flags.positionalArguments().value(0, SCENE));
    window.show();
    return application.exec();
}

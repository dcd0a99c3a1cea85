// Makes every call, well and badly. Usage: calls MODE FOLDER [no-view]

#include <fourfold.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(truth) ((truth) ? (void)0 : (fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #truth, fourfold_error()), exit(1)))
#define OK(call) CHECK((call) == FOURFOLD_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == FOURFOLD_STATUS_##status && strstr(fourfold_error(), words))
// Drives the runtime as an event loop does. Only a test that is failing waits for long.
#define UNTIL(truth) for (time_t began = time(NULL); OK(fourfold_advance(runtime, NULL)), !(truth); nap()) CHECK(time(NULL) < began + 300)

static const char *const BALL = "{\"id\": \"ball\", \"name\": \"é\", \"position\": [0, 5, 0], \"components\": {\"Body\": {},"
                                " \"Collider\": {\"shape\": {\"Sphere\": {\"radius\": 0.5}}}}}";
static const char *mode, *folder;
static FourfoldRuntime runtime;
static atomic_int wakes, worker_is_done;

static void nap(void) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void count_wake(void *user) {
    atomic_fetch_add((atomic_int *)user, 1);
}

static const char *file(const char *name, const char *content) {
    static char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *written = content ? fopen(path, "w") : NULL;
    CHECK(!content || (written && fputs(content, written) >= 0 && fclose(written) == 0));
    return path;
}

static void create(FourfoldOptions options) {
    options.mode = mode, options.paused = true, options.on_wake = count_wake, options.user = &wakes;
    OK(fourfold_create(&options, &runtime));
}

static FourfoldNode spawn(FourfoldNode parent, const char *json) {
    FourfoldNode node;
    OK(fourfold_spawn(runtime, parent, json, &node));
    return node;
}

static FourfoldEvent next_event(void) {
    FourfoldEvent event;
    OK(fourfold_take_event(runtime, &event));
    return event;
}

static FourfoldState state(void) {
    FourfoldState state;
    OK(fourfold_get_state(runtime, &state));
    return state;
}

static bool has_data(FourfoldNode node, const char *component, const char *words) {
    char *json;
    OK(node ? fourfold_get_data(runtime, node, component, &json) : fourfold_get_tree(runtime, &json));
    bool has = strstr(json, words);
    fourfold_free(json);
    return has;
}

static void nodes_are_spawned_edited_and_found(void) {
    create((FourfoldOptions){.fixed_step = 0.01});
    FourfoldNode nodes[2] = {spawn(0, BALL)}, found[1];
    nodes[1] = spawn(nodes[0], "{\"position\": [1, 0, 0]}");
    OK(fourfold_set_component(runtime, nodes[0], "Body", "{\"gravity_scale\": 0.5}"));
    OK(fourfold_step(runtime, 100));
    FourfoldTransform places[2];
    OK(fourfold_get_transforms(runtime, nodes, 2, true, places));
    CHECK(fabsf(places[1].position[1] - (5 - 9.81f / 4)) < 1e-3f && places[1].position[0] == 1 && state().step == 100);
    CHECK(has_data(nodes[0], "Body", "\"gravity_scale\":0.5") && has_data(nodes[0], NULL, "\"velocity\""));
    CHECK(has_data(0, NULL, "\"name\":\"é\""));

    FourfoldHit hits[2];
    OK(fourfold_cast_rays(runtime, (FourfoldRay[]){{{0, 9, 0}, {0, -1, 0}}, {{0, 9, 0}, {0, 1, 0}}}, 2, hits));
    CHECK(hits[0].body == nodes[0] && fabsf(hits[0].point[1] - places[0].position[1] - 0.5f) < 1e-4f && !hits[1].node);

    OK(fourfold_set_component(runtime, nodes[0], "Body", NULL));
    places[0].position[1] = 7, places[1].position[1] = 2;
    OK(fourfold_set_transforms(runtime, nodes, 2, places));
    places[0].position[1] = 0, places[1].position[1] = NAN;
    FAILS(fourfold_set_transforms(runtime, nodes, 2, places), INVALID_VALUE, "position");
    OK(fourfold_get_transforms(runtime, nodes + 1, 1, true, places));
    CHECK(places[0].position[1] == 9);

    size_t count;
    OK(fourfold_find(runtime, "#ball", found, 1, &count));
    CHECK(count == 1 && found[0] == nodes[0]);
    OK(fourfold_set_visible(runtime, nodes[0], false));
    CHECK(has_data(nodes[0], NULL, "\"visible\":false"));
    OK(fourfold_set_selection(runtime, nodes, 1));
    OK(fourfold_zoom_to(runtime, nodes[0]));
    OK(fourfold_despawn(runtime, nodes[0]));
    FAILS(fourfold_despawn(runtime, nodes[1]), STALE_HANDLE, "node");
    CHECK(next_event().kind == FOURFOLD_EVENT_NONE);
    OK(fourfold_destroy(runtime));
}

static void bad_handles_and_arguments_are_errors_with_messages(void) {
    FAILS(fourfold_create(&(FourfoldOptions){.mode = "fast"}, &runtime), INVALID_VALUE, "main-thread");
    FAILS(fourfold_create(&(FourfoldOptions){.fixed_step = -1}, &runtime), INVALID_VALUE, "step");
    FAILS(fourfold_create(NULL, NULL), INVALID_VALUE, "`runtime` is null");
    FAILS(fourfold_step(0, 1), STALE_HANDLE, "runtime 0 is null");
    FAILS(fourfold_pointer_left(0), STALE_HANDLE, "view 0 is null");
    create((FourfoldOptions){0});
    FourfoldNode ball = spawn(0, BALL);
    uint64_t before = state().state_hash;
    FourfoldView view;
    FAILS(fourfold_pointer_left(runtime), STALE_HANDLE, "view");
    FAILS(fourfold_despawn(runtime, 0), STALE_HANDLE, "node 0 is null");
    FAILS(fourfold_despawn(runtime, UINT64_MAX), STALE_HANDLE, "node");
    FAILS(fourfold_spawn(runtime, 0, NULL, NULL), INVALID_VALUE, "`json` is null");
    FAILS(fourfold_spawn(runtime, 0, "{\"name\": \"\xff\"}", NULL), INVALID_VALUE, "UTF-8");
    FAILS(fourfold_spawn(runtime, 0, "{\"positon\": [0, 0, 0]}", NULL), INVALID_VALUE, "positon");
    FAILS(fourfold_spawn(runtime, 0, "{\"components\": {\"Bdy\": {}}}", NULL), NOT_FOUND, "Body");
    FAILS(fourfold_set_component(runtime, ball, "Body", "{\"mass\": -1}"), INVALID_VALUE, "mass");
    FAILS(fourfold_get_transforms(runtime, &ball, 1, true, NULL), INVALID_VALUE, "`transforms` is null");
    FAILS(fourfold_set_selection(runtime, &ball, (size_t)-1), INVALID_VALUE, "`nodes` cannot have");
    FAILS(fourfold_add_view(runtime, &(FourfoldWindow){FOURFOLD_WINDOW_XCB, NULL, 7}, 9, 9, &view), INVALID_VALUE, "display");
    FAILS(fourfold_open_scene(runtime, file("gone.four.json", NULL)), FILE, "gone.four.json");
    OK(fourfold_get_transforms(runtime, NULL, 0, true, NULL));
    CHECK(state().state_hash == before);
    FAILS(fourfold_spawn(runtime, 0, "{\"name\": \"half\", \"components\": {\"Body\": {}, \"Collider\": 3}}", NULL), INVALID_VALUE, "Collider");
    CHECK(!has_data(0, NULL, "half"));
    OK(fourfold_destroy(runtime));
    FAILS(fourfold_destroy(runtime), STALE_HANDLE, "has gone");
    fourfold_free(NULL);
}

static void *work(void *ball) {
    FAILS(fourfold_step(runtime, 1), MISUSE, "thread");
    FAILS(fourfold_destroy(runtime), MISUSE, "thread");
    *(FourfoldNode *)ball = spawn(0, BALL);
    worker_is_done = 1;
    return NULL;
}

static void misbehave(void *user, FourfoldRuntime own, uint64_t step) {
    CHECK(user == &wakes && own == runtime && state().step == step);
    FAILS(fourfold_advance(own, NULL), MISUSE, "call");
    FAILS(fourfold_destroy(own), MISUSE, "call");
}

static void other_threads_and_callbacks_make_only_world_calls(void) {
    create((FourfoldOptions){.on_step = misbehave});
    pthread_t worker;
    FourfoldNode ball;
    CHECK(pthread_create(&worker, NULL, work, &ball) == 0);
    UNTIL(worker_is_done);
    CHECK(pthread_join(worker, NULL) == 0 && has_data(ball, NULL, "\"ball\""));
    OK(fourfold_set_paused(runtime, false));
    UNTIL(state().step >= 3);
    OK(fourfold_destroy(runtime));
}

static void files_are_opened_saved_recorded_and_replayed(void) {
    create((FourfoldOptions){.record = file("run.rec", NULL)});
    FourfoldNode part, ball = spawn(0, BALL);
    OK(fourfold_spawn_file(runtime, ball, file("a.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), &part));
    FourfoldEvent warning = next_event();
    CHECK(warning.kind == FOURFOLD_EVENT_WARNING && warning.node == part && strstr(warning.text, "gone.mtl"));
    OK(fourfold_spawn_file(runtime, 0, file("a.SVG", "<svg xmlns='http://www.w3.org/2000/svg'><circle id='dot' r='4'/></svg>"), NULL));
    OK(fourfold_step(runtime, 20));
    OK(fourfold_set_transforms(runtime, &part, 1, &(FourfoldTransform){{1, 2, 3}, {0, 0, 0, 1}, {1, 1, 1}}));
    OK(fourfold_step(runtime, 20));
    OK(fourfold_save_scene(runtime, file("saved.four", NULL)));
    uint64_t recorded = state().state_hash;
    OK(fourfold_destroy(runtime));

    create((FourfoldOptions){.replay = file("run.rec", NULL)});
    OK(fourfold_step(runtime, 20));
    FAILS(fourfold_despawn(runtime, ball), MISUSE, "replay");
    OK(fourfold_set_selection(runtime, &ball, 1));
    OK(fourfold_step(runtime, 20));
    CHECK(state().state_hash == recorded);
    OK(fourfold_destroy(runtime));

    create((FourfoldOptions){0});
    OK(fourfold_open_scene(runtime, file("saved.four", NULL)));
    CHECK(has_data(0, NULL, "\"id\":\"ball\"") && has_data(0, NULL, "\"dot\""));
    OK(fourfold_spawn_file(runtime, 0, file("saved.four", NULL), NULL));
    CHECK(has_data(0, NULL, "saved.four"));
    OK(fourfold_destroy(runtime));
}

static void a_robot_keeps_to_its_limits_and_a_body_takes_a_blow(void) {
    create((FourfoldOptions){0});
    FourfoldNode robot, ball = spawn(0, "{\"position\": [5, 0, 0], \"components\": {\"Body\": {\"mass\": 2}}}");
    const char *urdf = "<robot name='r'><link name='a'/><link name='b'><inertial><origin xyz='0.5 0 0'/><mass value='2'/>"
                       "<inertia ixx='1' iyy='1' izz='1'/></inertial></link><joint name='lift' type='revolute'><parent link='a'/>"
                       "<child link='b'/><axis xyz='0 -1 0'/><limit lower='-2' upper='2' velocity='0.5' effort='500'/></joint></robot>";
    const char *const lift[] = {"lift"}, *const other[] = {"lid"};
    double value = 2;
    OK(fourfold_spawn_file(runtime, 0, file("r.urdf", urdf), &robot));
    OK(fourfold_set_joints(runtime, robot, FOURFOLD_JOINT_POSITIONS, lift, 1, &value));
    OK(fourfold_apply_impulse(runtime, ball, 6, 0, 0));
    OK(fourfold_step(runtime, 60));
    OK(fourfold_get_joints(runtime, robot, FOURFOLD_JOINT_POSITIONS, lift, 1, &value));
    CHECK(fabs(value - 0.5) < 0.01);
    OK(fourfold_set_joints(runtime, robot, FOURFOLD_JOINT_READINGS, lift, 1, &(double){1}));
    OK(fourfold_step(runtime, 10));
    OK(fourfold_get_joints(runtime, robot, FOURFOLD_JOINT_EFFORTS, lift, 1, &value));
    CHECK(fabs(value - 9.81 * cos(1)) < 0.01);
    FAILS(fourfold_get_joints(runtime, robot, FOURFOLD_JOINT_EFFORTS, other, 1, &value), NOT_FOUND, "lid");
    FAILS(fourfold_set_joints(runtime, robot, FOURFOLD_JOINT_READINGS, other, 1, &value), NOT_FOUND, "lid");
    FourfoldTransform place;
    OK(fourfold_get_transforms(runtime, &ball, 1, false, &place));
    CHECK(fabsf(place.position[0] - 8.5f) < 1e-3f);
    OK(fourfold_destroy(runtime));
}

static void events_that_find_no_room_are_counted(void) {
    create((FourfoldOptions){.events = FOURFOLD_EVENT_SENSOR});
    spawn(0, "{\"components\": {\"Collider\": {\"shape\": {\"Sphere\": {\"radius\": 1}}, \"sensor\": true}}}");
    FourfoldNode probe = spawn(0, "{\"position\": [9, 0, 0], \"components\": {\"Body\": {\"kind\": \"KinematicPosition\"},"
                                  " \"Collider\": {\"shape\": {\"Sphere\": {\"radius\": 1}}}}}");
    for (int round = 0; round < 4200; round++) {
        OK(fourfold_set_transforms(runtime, &probe, 1, &(FourfoldTransform){{round % 2 * 9.0f, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}));
        OK(fourfold_step(runtime, 1));
    }
    OK(fourfold_step(runtime, 1));
    for (int taken = 0; taken < 4096; taken++) {
        FourfoldEvent event = next_event();
        CHECK(event.kind == FOURFOLD_EVENT_SENSOR && event.value == (taken + 1) % 2);
    }
    FourfoldEvent gap = next_event();
    CHECK(gap.kind == FOURFOLD_EVENT_MISSED && gap.value == 4200 - 4096 && next_event().kind == FOURFOLD_EVENT_NONE);
    OK(fourfold_destroy(runtime));
}

static void click(FourfoldView view, float x, float y) {
    OK(fourfold_pointer(view, x, y, FOURFOLD_BUTTON_PRIMARY, 0));
    OK(fourfold_pointer(view, x, y, 0, 0));
}

static void a_view_hands_over_pixels_and_takes_input(void) {
    create((FourfoldOptions){.events = FOURFOLD_EVENT_CLICK | FOURFOLD_EVENT_TEXT});
    FourfoldNode camera = spawn(0, "{\"position\": [0, 0, 4], \"components\": {\"Camera\": {}}}");
    FourfoldNode ball = spawn(0, "{\"components\": {\"Mesh\": {\"Sphere\": {\"radius\": 0.5}}, \"Material\": {\"color\": \"black\", \"emissive\": \"red\"}}}");
    FourfoldNode input = spawn(0, "{\"components\": {\"TextInput\": {}, \"Layout\": {\"width\": {\"Px\": 60}}}}");
    FourfoldView view;
    FourfoldOutput output;
    FourfoldEvent event;
    OK(fourfold_add_view(runtime, NULL, 64, 64, &view));
    OK(fourfold_set_camera(view, camera));
    OK(fourfold_resize(view, 200, 150, 1));
    UNTIL((OK(fourfold_take_output(view, &output)), output.pixels && output.width == 200));
    const uint8_t *middle = output.pixels + 4 * (75 * 200 + 100);
    CHECK(output.height == 150 && middle[0] > 200 && middle[2] < 100 && middle[3] == 255 && wakes > 0);

    click(view, 100, 75);
    UNTIL((event = next_event()).kind);
    CHECK(event.kind == FOURFOLD_EVENT_CLICK && event.node == ball && fabsf(event.point[2] - 0.5f) < 0.02f);
    click(view, 20, 15);
    UNTIL((OK(fourfold_take_output(view, &output)), output.has_caret));
    OK(fourfold_text(view, "한", true));
    OK(fourfold_text(view, "한é", false));
    UNTIL((event = next_event()).kind == FOURFOLD_EVENT_TEXT);
    CHECK(event.node == input && strcmp(event.text, "한é") == 0);
    OK(fourfold_key(view, "A", FOURFOLD_KEY_PRESSED, FOURFOLD_MODIFIER_CONTROL));
    OK(fourfold_key(view, "C", FOURFOLD_KEY_PRESSED, FOURFOLD_MODIFIER_CONTROL));
    UNTIL((OK(fourfold_take_output(view, &output)), output.copied));
    CHECK(strcmp(output.copied, "한é") == 0);
    FAILS(fourfold_key(view, "Esc", FOURFOLD_KEY_PRESSED, 0), INVALID_VALUE, "Esc");
    OK(fourfold_scroll(view, 0, 1));
    OK(fourfold_pointer_left(view));
    OK(fourfold_focus_lost(view));

    FAILS(fourfold_step(view, 1), STALE_HANDLE, "runtime");
    OK(fourfold_remove_view(view));
    FAILS(fourfold_take_output(view, &output), STALE_HANDLE, "view");
    OK(fourfold_add_view(runtime, NULL, 0, 0, &view));
    OK(fourfold_destroy(runtime));
    FAILS(fourfold_remove_view(view), STALE_HANDLE, "view");
}

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    mode = argv[1], folder = argv[2];
    nodes_are_spawned_edited_and_found();
    bad_handles_and_arguments_are_errors_with_messages();
    other_threads_and_callbacks_make_only_world_calls();
    files_are_opened_saved_recorded_and_replayed();
    a_robot_keeps_to_its_limits_and_a_body_takes_a_blow();
    events_that_find_no_room_are_counted();
    if (argc == 3) {
        a_view_hands_over_pixels_and_takes_input();
    }
    return 0;
}

// Simulates a ball and a swinging door with no window, and prints the hash of the last state.
// Usage: simulate [MODE [RECORDING]]

#include <fourfold.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(FourfoldStatus status) {
    if (status != FOURFOLD_STATUS_OK) {
        fprintf(stderr, "%s\n", fourfold_error());
        exit(1);
    }
}

static FourfoldNode spawn(FourfoldRuntime runtime, const char *json) {
    FourfoldNode node;
    check(fourfold_spawn(runtime, 0, json, &node));
    return node;
}

// This is part of each step. It pushes a paddle along the floor.
static void push(void *user, FourfoldRuntime runtime, uint64_t step) {
    FourfoldTransform place = {{(float)step / 64 - 2, 0.5f, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    check(fourfold_set_transforms(runtime, user, 1, &place));
}

int main(int argc, char **argv) {
    FourfoldNode paddle;
    FourfoldOptions options = {
        .mode = argc > 1 ? argv[1] : NULL,
        .record = argc > 2 ? argv[2] : NULL,
        .paused = true,
        .events = FOURFOLD_EVENT_COLLISION,
        .on_step = push,
        .user = &paddle,
    };
    FourfoldRuntime runtime;
    check(fourfold_create(&options, &runtime));

    spawn(runtime, "{\"components\": {\"Collider\": {\"shape\": {\"Cuboid\": {\"size\": [20, 0.25, 20]}}}}}");
    paddle = spawn(runtime, "{\"position\": [-2, 0.5, 0], \"components\": {\"Body\": {\"kind\": \"KinematicPosition\"},"
                            " \"Collider\": {\"shape\": {\"Cuboid\": {\"size\": [0.25, 0.5, 2]}}}}}");
    FourfoldNode ball = spawn(runtime, "{\"position\": [0, 3, 0], \"components\": {\"Body\": {},"
                                       " \"Collider\": {\"shape\": {\"Sphere\": {\"radius\": 0.5}}}}}");
    spawn(runtime, "{\"id\": \"door\", \"position\": [3, 1.25, 0], \"components\": {\"Body\": {},"
                   " \"Collider\": {\"shape\": {\"Cuboid\": {\"size\": [0.125, 2, 2]}}},"
                   " \"Joint\": {\"body\": \"door\", \"kind\": {\"Hinge\": {\"anchor\": [3, 1, 1], \"axis\": [0, 1, 0]}}}}}");
    check(fourfold_step(runtime, 300));

    FourfoldEvent event;
    while (check(fourfold_take_event(runtime, &event)), event.kind != FOURFOLD_EVENT_NONE) {
        if (event.kind == FOURFOLD_EVENT_WARNING) {
            fprintf(stderr, "%s\n", event.text);
        } else if (event.node == ball && event.value == 1) {
            printf("the ball struck something in step %" PRIu64 "\n", event.step);
        }
    }
    FourfoldState state;
    check(fourfold_get_state(runtime, &state));
    printf("state_hash %016" PRIx64 "\n", state.state_hash);
    check(fourfold_destroy(runtime));
    return 0;
}

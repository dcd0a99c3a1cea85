// fourfold's C interface. scripts/write-header generates this file. docs/c.md is the guide.
//
// Errors. A call returns FOURFOLD_STATUS_OK or what went wrong, and fourfold_error() then has the message. No panic crosses it.
//
// Handles. A runtime, a view and a node are numbers, and 0 is none. One that has gone, or never was, is an error.
//
// Memory. Text is UTF-8 with a closing NUL. What you pass in is yours, and is read only during the call. A pointer may be null
// only where its call says so, or where its count is 0. What comes out as `char *` is yours to give to fourfold_free(). What
// comes out as a pointer to const stays fourfold's, and its call says for how long.
//
// Threads. The host's thread is the one that created the runtime. Each call says which of these it is:
//
//   Host's thread   On any other thread, or within a callback, it is an error.
//   World call      Any thread may make it. It waits for a step that is under way, so a user interface makes it from a
//                   worker if steps are slow. In the main-thread mode, one from a worker also waits for the host to
//                   call fourfold_advance. Within on_step it acts at once.
//   Any thread      It never waits for a step.

#ifndef FOURFOLD_H
#define FOURFOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// No event is waiting.
#define FOURFOLD_EVENT_NONE 0

// `text` is a warning, about `node` if that is not 0. It is always delivered.
#define FOURFOLD_EVENT_WARNING (1 << 0)

// `value` events were lost here, since 4,096 were waiting. It is always delivered.
#define FOURFOLD_EVENT_MISSED (1 << 1)

// `node` was clicked at `point`. `other` is its body, and `value` the button.
#define FOURFOLD_EVENT_CLICK (1 << 2)

// The key whose name is `text` went down, if `value` is 1, or came up.
#define FOURFOLD_EVENT_KEY (1 << 3)

// The button `node` was pressed, or Enter in a text input.
#define FOURFOLD_EVENT_ACTIVATED (1 << 4)

// The user gave a slider, a toggle, a list or a menu a new `value`.
#define FOURFOLD_EVENT_VALUE (1 << 5)

// The user gave a text input a new `text`.
#define FOURFOLD_EVENT_TEXT (1 << 6)

// `node` began to touch `other` at `point`, if `value` is 1, or ceased to. There is one for each of the two.
#define FOURFOLD_EVENT_COLLISION (1 << 7)

// `other` entered the sensor `node`, if `value` is 1, or left it.
#define FOURFOLD_EVENT_SENSOR (1 << 8)

// The joint on `node` broke.
#define FOURFOLD_EVENT_JOINT_BROKEN (1 << 9)

// A clip or a timeline on `node` reached the marker whose name is `text`.
#define FOURFOLD_EVENT_MARKER (1 << 10)

#define FOURFOLD_BUTTON_PRIMARY 1

#define FOURFOLD_BUTTON_SECONDARY 2

#define FOURFOLD_BUTTON_MIDDLE 4

#define FOURFOLD_MODIFIER_SHIFT 1

#define FOURFOLD_MODIFIER_CONTROL 2

#define FOURFOLD_MODIFIER_ALT 4

// The Windows key, or Command.
#define FOURFOLD_MODIFIER_SUPER 8

#define FOURFOLD_KEY_RELEASED 0

#define FOURFOLD_KEY_PRESSED 1

#define FOURFOLD_KEY_REPEATED 2

// Positions that the joints' servos go to and hold, within the limits of the robot's file.
#define FOURFOLD_JOINT_POSITIONS 0

// Speeds that they hold.
#define FOURFOLD_JOINT_VELOCITIES 1

// Torques or forces that their motors apply.
#define FOURFOLD_JOINT_EFFORTS 2

// Positions that they are put at, as from the encoders of a real robot. Setting these costs a recording only its own data.
#define FOURFOLD_JOINT_READINGS 3

// `display` is a `Display *`, opened after `XInitThreads`, and `window` a `Window`.
#define FOURFOLD_WINDOW_XLIB 1

// `display` is an `xcb_connection_t *`, and `window` an `xcb_window_t`.
#define FOURFOLD_WINDOW_XCB 2

// `display` is a `wl_display *`, and `window` a `wl_surface *`.
#define FOURFOLD_WINDOW_WAYLAND 3

// `display` is the `HINSTANCE`, and `window` an `HWND`.
#define FOURFOLD_WINDOW_WIN32 4

// `display` is not used, and `window` is an `NSView *`.
#define FOURFOLD_WINDOW_APPKIT 5

// How a call went.
typedef enum FourfoldStatus {
  FOURFOLD_STATUS_OK,
  // A runtime, a view or a node is 0, or has gone.
  FOURFOLD_STATUS_STALE_HANDLE,
  // An argument is null or is refused.
  FOURFOLD_STATUS_INVALID_VALUE,
  // There is no such component or name.
  FOURFOLD_STATUS_NOT_FOUND,
  // The call is not allowed on this thread, or at this time.
  FOURFOLD_STATUS_MISUSE,
  // A file cannot be read or written, or its content is refused.
  FOURFOLD_STATUS_FILE,
  // Anything else, such as a lack of a GPU or a run that has failed.
  FOURFOLD_STATUS_FAILED,
} FourfoldStatus;

// A running world and its threads.
typedef uint64_t FourfoldRuntime;

// A node of one runtime's world. In another runtime the same number is another node.
typedef uint64_t FourfoldNode;

// Something that happened. Its kind says which fields it uses, and the rest are 0 or empty.
typedef struct FourfoldEvent {
  // One of `FOURFOLD_EVENT_*`.
  uint32_t kind;
  // How many steps had finished. It is 0 for a warning.
  uint64_t step;
  FourfoldNode node;
  FourfoldNode other;
  float point[3];
  double value;
  // It lasts until the next event is taken from this runtime, or that is destroyed.
  const char *text;
} FourfoldEvent;

// One picture of a world.
typedef uint64_t FourfoldView;

// How to run. A field that is 0 or null has its default.
typedef struct FourfoldOptions {
  // "actors", which is the default, "split-simulation", "worker-rendering" or "main-thread".
  const char *mode;
  // The length of a step in seconds. The default is 1/60.
  double fixed_step;
  // Whether it begins paused, so that no step runs before the scene is built.
  bool paused;
  // A file to record the run to.
  const char *record;
  // A recording to play, in place of a live run. Give it the `on_step` that it was recorded with. What was spawned before the
  // first step appears with that step.
  const char *replay;
  // The `FOURFOLD_EVENT_*` kinds to deliver, joined with `|`.
  uint32_t events;
  // Is called on any thread, to ask for `fourfold_advance` soon. It must only post to your event loop, and not call fourfold.
  void (*on_wake)(void *user);
  // Is called in each step before the physics, on the simulation's thread, with the count of steps so far. It may make
  // world calls on its own runtime, and must not throw or jump out.
  void (*on_step)(void *user, FourfoldRuntime runtime, uint64_t step);
  // What those two are given. It must last until `fourfold_destroy` returns.
  void *user;
} FourfoldOptions;

// Where a run is.
typedef struct FourfoldState {
  // How many steps have finished.
  uint64_t step;
  // A digest of the whole state. It is equal in runs that are alike, in any mode.
  uint64_t state_hash;
  bool paused;
} FourfoldState;

typedef struct FourfoldTransform {
  float position[3];
  // A quaternion's x, y, z and w.
  float rotation[4];
  float scale[3];
} FourfoldTransform;

typedef struct FourfoldRay {
  float origin[3];
  float direction[3];
} FourfoldRay;

// Where a ray met a collider. If it met none, every field is 0.
typedef struct FourfoldHit {
  FourfoldNode node;
  // The node with the collider's body, or 0.
  FourfoldNode body;
  float distance;
  float point[3];
  float normal[3];
} FourfoldHit;

// A window of yours. It and its display must last until their view is removed.
typedef struct FourfoldWindow {
  // One of `FOURFOLD_WINDOW_*`.
  uint32_t kind;
  void *display;
  size_t window;
} FourfoldWindow;

// What a view has for its host.
typedef struct FourfoldOutput {
  // A new frame, or null. It is rows of red, green, blue and straight alpha bytes in sRGB, from the top down and with no gaps.
  // It lasts until another is given, or the view is removed.
  const uint8_t *pixels;
  uint32_t width;
  uint32_t height;
  // What the user has cut or copied since the last call, or null. It lasts until the next call.
  const char *copied;
  // Whether a text input has the keyboard. Allow an input method then.
  bool has_caret;
  // The caret's x, y, width and height.
  float caret[4];
  // When this changes, reset the input method.
  uint32_t compositions_ended;
  // Whether the pointer is over text that can be edited.
  bool over_text;
} FourfoldOutput;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The message of this thread's latest call that failed. It lasts until another fails. Any thread.
const char *fourfold_error(void);

// Frees text that a call gave you. It may be null. Any thread.
void fourfold_free(char *text);

// Takes the oldest event. Call it after each `fourfold_advance`, until the kind is `FOURFOLD_EVENT_NONE`. Any thread, one at a time.
enum FourfoldStatus fourfold_take_event(FourfoldRuntime runtime,
                                        struct FourfoldEvent *event);

// Opens a .four.json or a .four file, in place of all that the world holds. Find its nodes afresh, since a number from before may
// now be another's. World call.
enum FourfoldStatus fourfold_open_scene(FourfoldRuntime runtime,
                                        const char *path);

// Saves the world as a .four.json or a .four file. World call.
enum FourfoldStatus fourfold_save_scene(FourfoldRuntime runtime, const char *path);

// Adds a copy of a model, a robot, an SVG or a scene below `parent`, or with 0 at the top. What is left out of the file comes as
// warnings. `node` may be null. World call.
enum FourfoldStatus fourfold_spawn_file(FourfoldRuntime runtime,
                                        FourfoldNode parent,
                                        const char *path,
                                        FourfoldNode *node);

// Says where the pointer is, and which `FOURFOLD_BUTTON_*` and `FOURFOLD_MODIFIER_*` are now held. Call it for each move, press and
// release. Host's thread.
enum FourfoldStatus fourfold_pointer(FourfoldView view,
                                     float x,
                                     float y,
                                     uint32_t buttons,
                                     uint32_t modifiers);

// Says that the pointer has left the view. A drag goes on. Host's thread.
enum FourfoldStatus fourfold_pointer_left(FourfoldView view);

// Turns the wheel by some notches. Positive ones move content to the right, and down. Host's thread.
enum FourfoldStatus fourfold_scroll(FourfoldView view, float across, float along);

// Says what a key did: one of `FOURFOLD_KEY_*`. Its name is that in Rust, such as "A", "Digit1", "Enter" or "ArrowLeft". The
// shortcuts for editing text follow from it, but for paste. Host's thread.
enum FourfoldStatus fourfold_key(FourfoldView view,
                                 const char *name,
                                 uint32_t action,
                                 uint32_t modifiers);

// Gives text that was typed, pasted or committed. If `is_composing`, it is what an input method has under way, which is empty once
// there is none. Host's thread.
enum FourfoldStatus fourfold_text(FourfoldView view,
                                  const char *text,
                                  bool is_composing);

// Says that the view has lost the keyboard. Held keys and buttons are released. Host's thread.
enum FourfoldStatus fourfold_focus_lost(FourfoldView view);

// Adds a node below `parent`, or with 0 at the top. `json` is an object with any of "id", "name", "position", "rotation" as a
// quaternion, "scale" and "components", as a scene file has them. `node` may be null. World call.
enum FourfoldStatus fourfold_spawn(FourfoldRuntime runtime,
                                   FourfoldNode parent,
                                   const char *json,
                                   FourfoldNode *node);

// Removes a node, and all below it. World call.
enum FourfoldStatus fourfold_despawn(FourfoldRuntime runtime, FourfoldNode node);

// Gives a node a component, in place of any of that name. A field that `json` leaves out has its default. If `json` is null, the
// component is removed. World call.
enum FourfoldStatus fourfold_set_component(FourfoldRuntime runtime,
                                           FourfoldNode node,
                                           const char *name,
                                           const char *json);

// Gives all that can be read of a node, as a JSON object. That has its "components" by name, and for a body or a joint, what
// that is doing. If `component` is not null, it gives only that one's fields. World call.
enum FourfoldStatus fourfold_get_data(FourfoldRuntime runtime,
                                      FourfoldNode node,
                                      const char *component,
                                      char **json);

// Lists every node as a JSON array, with each parent before its children. An item has "node", "parent", "name" and "id". World call.
enum FourfoldStatus fourfold_get_tree(FourfoldRuntime runtime,
                                      char **json);

// Finds the nodes that a selector matches, such as "#pump" for an id or "[name=elbow]" for a name. `count` gets how many there are, and `nodes` as many of them as its
// `capacity` allows. World call.
enum FourfoldStatus fourfold_find(FourfoldRuntime runtime,
                                  const char *selector,
                                  FourfoldNode *nodes,
                                  size_t capacity,
                                  size_t *count);

// Shows or hides a node, with all below it. World call.
enum FourfoldStatus fourfold_set_visible(FourfoldRuntime runtime, FourfoldNode node, bool visible);

// Outlines these nodes, and no others. World call.
enum FourfoldStatus fourfold_set_selection(FourfoldRuntime runtime, const FourfoldNode *nodes, size_t count);

// Steers each camera that has an `Orbit` until a node fills its picture. World call.
enum FourfoldStatus fourfold_zoom_to(FourfoldRuntime runtime, FourfoldNode node);

// Commands some joints of a robot, which is the node that `fourfold_spawn_file` gave for a URDF file. `kind` is one of
// `FOURFOLD_JOINT_*`. World call.
enum FourfoldStatus fourfold_set_joints(FourfoldRuntime runtime,
                                        FourfoldNode robot,
                                        uint32_t kind,
                                        const char *const *joints,
                                        size_t count,
                                        const double *values);

// Reads what some joints of a robot are doing. `kind` is one of `FOURFOLD_JOINT_*`. World call.
enum FourfoldStatus fourfold_get_joints(FourfoldRuntime runtime,
                                        FourfoldNode robot,
                                        uint32_t kind,
                                        const char *const *joints,
                                        size_t count,
                                        double *values);

// Starts a runtime with an empty world and no view. `options` may be null. This thread becomes the host's.
enum FourfoldStatus fourfold_create(const struct FourfoldOptions *options, FourfoldRuntime *runtime);

// Ends a run, closes its recording, and frees it with its views. It does so even if it returns the error that had ended the
// run. No callback comes after it, so call it before your program exits. Host's thread.
enum FourfoldStatus fourfold_destroy(FourfoldRuntime runtime);

// Does the work that the mode leaves to the host. Call it after `on_wake`, and again after `wait_ms` milliseconds unless that
// is -1. `wait_ms` may be null. Host's thread.
enum FourfoldStatus fourfold_advance(FourfoldRuntime runtime,
                                     int32_t *wait_ms);

// Pauses the world, or lets it run by the clock. It does not wait. Host's thread.
enum FourfoldStatus fourfold_set_paused(FourfoldRuntime runtime, bool paused);

// Pauses the world, runs some steps as fast as it can, and waits for them. A program with no event loop needs no other call to
// drive it. Host's thread.
enum FourfoldStatus fourfold_step(FourfoldRuntime runtime,
                                  uint64_t count);

// Says where the run is. World call.
enum FourfoldStatus fourfold_get_state(FourfoldRuntime runtime, struct FourfoldState *state);

// Reads the transforms of some nodes, all from one step. They are in the world's space, or else each in its parent's. World call.
enum FourfoldStatus fourfold_get_transforms(FourfoldRuntime runtime,
                                            const FourfoldNode *nodes,
                                            size_t count,
                                            bool in_world,
                                            struct FourfoldTransform *transforms);

// Sets the transforms of some nodes, each in its parent's space, and all before one step. If one is refused, none is set. It
// costs a recording only its own data, so it suits a stream of poses. World call.
enum FourfoldStatus fourfold_set_transforms(FourfoldRuntime runtime,
                                            const FourfoldNode *nodes,
                                            size_t count,
                                            const struct FourfoldTransform *transforms);

// Gives a body a blow at its centre of mass. In `on_step`, a force is that force times the length of a step. World call.
enum FourfoldStatus fourfold_apply_impulse(FourfoldRuntime runtime,
                                           FourfoldNode node,
                                           float x,
                                           float y,
                                           float z);

// Finds the first collider along each ray, in the scene's own physics world. World call.
enum FourfoldStatus fourfold_cast_rays(FourfoldRuntime runtime,
                                       const struct FourfoldRay *rays,
                                       size_t count,
                                       struct FourfoldHit *hits);

// Adds a view that draws into a window. If `window` is null, it hands over its pixels through `fourfold_take_output`. Its size,
// and every place in it, is in physical pixels. Host's thread.
enum FourfoldStatus fourfold_add_view(FourfoldRuntime runtime,
                                      const struct FourfoldWindow *window,
                                      uint32_t width,
                                      uint32_t height,
                                      FourfoldView *view);

// Removes a view, and waits until it has let go of its window. Host's thread.
enum FourfoldStatus fourfold_remove_view(FourfoldView view);

// Sets a view's size, and how many physical pixels a logical one is. It draws again, so call it too when the window is uncovered.
// While the window is hidden, give it a size of 0: nothing is then drawn, and steps go on. Host's thread.
enum FourfoldStatus fourfold_resize(FourfoldView view,
                                    uint32_t width,
                                    uint32_t height,
                                    float scale_factor);

// Has a view look through a node's camera, or with 0 through the world's. Host's thread.
enum FourfoldStatus fourfold_set_camera(FourfoldView view, FourfoldNode camera);

// Takes what a view has for its host. Call it after each `fourfold_advance`. It never waits. Host's thread.
enum FourfoldStatus fourfold_take_output(FourfoldView view, struct FourfoldOutput *output);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FOURFOLD_H */

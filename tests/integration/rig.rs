//! All four actors on one thread, in virtual time. A stall is an actor that is not given its turn.

use std::collections::VecDeque;
use std::time::Duration;

use fourfold::glam::Affine3A;
use fourfold::prelude::*;
use fourfold::{InputEvent, Result, ViewId, Warning};
use fourfold_core::Extent;
use fourfold_input::InputActor;
use fourfold_render::{Cadence, RenderActor};
use fourfold_world::{Settings, Simulation};

pub(crate) const VIEW: ViewId = ViewId::nth(0);
pub(crate) const SIZE: Size = Size::new(800, 600);

/// What a frame showed.
pub(crate) struct Shown {
    pub(crate) at: Duration,
    pub(crate) alpha: f32,
    pub(crate) render_time: f64,
    pub(crate) camera: Option<Affine3A>,
    /// The node that the rig watches.
    pub(crate) node: Option<Affine3A>,
    /// That node, from the camera.
    pub(crate) seen: Option<Affine3A>,
}

pub(crate) struct Rig {
    pub(crate) now: Duration,
    pub(crate) input: InputActor,
    pub(crate) simulation: Simulation,
    pub(crate) render: RenderActor,
    pub(crate) watched: Option<NodeId>,
    pub(crate) frames: Vec<Shown>,
}

pub(crate) fn ms(milliseconds: f64) -> Duration {
    Duration::from_secs_f64(milliseconds / 1e3)
}

impl Rig {
    /// Started at time zero, with frames at up to 1,000 a second.
    pub(crate) fn new(world: World) -> Self {
        Self::with_cadence(world, Cadence::Current)
    }

    /// With one node.
    pub(crate) fn with(bundle: impl fourfold::Bundle) -> (Self, NodeId) {
        let mut rig = Self::new(World::new());
        let node = rig.edit(|world| world.spawn(bundle));
        (rig, node)
    }

    /// Where a node is now, and after each of some steps.
    pub(crate) fn trace(&mut self, node: NodeId, steps: usize) -> Vec<Vec3> {
        let shoot = |step: usize| {
            self.steps(step.min(1));
            crate::support::position(self.world(), node)
        };
        (0..=steps).map(shoot).collect()
    }

    pub(crate) fn with_cadence(world: World, cadence: Cadence) -> Self {
        Self::of(world, cadence, Settings::default())
    }

    fn of(world: World, cadence: Cadence, settings: Settings) -> Self {
        let mut simulation = Simulation::new(world, settings, None);
        simulation.open_view(VIEW);
        simulation.set_running(true).unwrap();
        let mut render = RenderActor::new(cadence);
        render.add_view(
            VIEW,
            fourfold_render::Settings {
                frame_interval: ms(1.0),
                continuous: false,
                extent: Extent { size: SIZE, scale_factor: 1.0 },
            },
        );
        let mut rig = Self {
            now: Duration::ZERO,
            input: InputActor::default(),
            simulation,
            render,
            watched: None,
            frames: Vec::new(),
        };
        rig.simulation.next_step(rig.now);
        rig.publish(false);
        rig
    }

    pub(crate) fn world(&self) -> &World {
        self.simulation.world()
    }

    pub(crate) fn edit<R>(&mut self, edit: impl FnOnce(&mut World) -> Result<R>) -> R {
        self.simulation.edit(edit).unwrap().unwrap()
    }

    pub(crate) fn warnings(&mut self) -> Vec<Warning> {
        self.simulation.take_warnings()
    }

    /// Runs one step, due or not, that ends `cost` from now.
    pub(crate) fn try_step(&mut self, cost: Duration) -> Result<()> {
        let mut away = VecDeque::new();
        self.simulation.begin(|job| away.push_back(job))?;
        self.simulation.solve()?;
        away.iter_mut().for_each(|job| job.run());
        self.simulation.finish(|| Ok(away.pop_front().unwrap()))?;
        self.simulation.stepped(self.now, self.now + cost);
        Ok(())
    }

    /// Runs steps with no regard for the clock or the renderer.
    pub(crate) fn steps(&mut self, count: usize) {
        (0..count).for_each(|_| self.try_step(Duration::ZERO).unwrap());
    }

    pub(crate) fn publish(&mut self, urgent: bool) {
        while let Some(buffer) = self.render.take_spent() {
            self.simulation.recycle(buffer);
        }
        self.simulation.publish(self.now, urgent).into_iter().for_each(|snapshot| self.render.receive(snapshot));
    }

    /// The simulation's turn: input, then the steps that are due. Returns how many there were.
    pub(crate) fn simulate(&mut self) -> usize {
        while let Some(input) = self.input.outbox.pop() {
            self.simulation.input(input).unwrap();
        }
        self.publish(false);
        let mut steps = 0;
        while self.simulation.next_step(self.now).is_some_and(|due| due <= self.now) {
            self.steps(1);
            self.publish(false);
            steps += 1;
        }
        steps
    }

    /// The renderer's turn: a frame, if one is due.
    pub(crate) fn draw(&mut self) {
        self.input.view_input(VIEW).take_overlay().into_iter().for_each(|overlay| self.render.overlay(overlay));
        if self.render.next_frame().is_some_and(|due| due <= self.now) {
            self.render.advance(self.now, self.now);
            self.render.frame_views().unwrap().own_picture();
            self.render.drawn(self.now, self.now, |frame| {
                let node = self.watched.and_then(|node| frame.world_matrix(node));
                let (alpha, render_time, camera) = (frame.alpha(), frame.render_time(), frame.camera_matrix());
                let seen = self.watched.and_then(|node| frame.view_matrix(node));
                self.frames.push(Shown { at: frame.real_time(), alpha, render_time, camera, node, seen });
            });
            self.input.see(VIEW, self.render.seen(), self.now);
        }
    }

    pub(crate) fn send(&mut self, event: InputEvent) {
        self.input.handle(Some(VIEW), event, self.now);
    }

    /// Lets time pass, giving `turn` each millisecond.
    pub(crate) fn pass(&mut self, milliseconds: u32, mut turn: impl FnMut(&mut Self)) {
        for _ in 0..milliseconds {
            self.now += ms(1.0);
            turn(self);
        }
    }

    /// Lets time pass with no actor stalled.
    pub(crate) fn run(&mut self, milliseconds: u32) {
        self.pass(milliseconds, |rig| {
            rig.simulate();
            rig.draw();
        });
    }

    /// The watched node's x in each frame that had it.
    pub(crate) fn xs(&self) -> Vec<f32> {
        self.frames.iter().filter_map(|frame| Some(frame.node?.translation.x)).collect()
    }
}

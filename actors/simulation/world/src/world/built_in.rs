//! The list of built-in components.

use fourfold_core::Result;
use fourfold_graphics::{Flipbook, LivePoints, Mask, PointCloud, Polyline, Shape2d, Sprite, Text};
use fourfold_motion::ReferenceFrame;
use fourfold_scene2d::{Group2d, Space, Stacking};
use fourfold_scene3d::{
    Camera, Effects, FirstPerson, Fly, Grid, Highlight, Instances, LevelsOfDetail, Light, LiveMesh, Material,
    MaterialVariants, Materials, Mesh, MorphWeights, Occluder, Orbit, Section, Skin, Trackball,
};
use fourfold_solver::{Body, Collider, Joint, PhysicsWorld, SoftBody};
use fourfold_ui::{
    Accessible, Button, Canvas, Chart, Checkbox, ColorPicker, Disabled, Gizmo, Image, Label, Layout, List, Menu,
    NumberField, OnlyIn, Panel, Progress, Radio, Ruler, ScrollView, SelectionBox, Slider, Splitter, Table, Tabs,
    TextArea, TextInput, Toggle, Tooltip, Tree, ViewCube, Viewport,
};

use super::components::AnyComponent;
use super::generated::Generated;
use super::scene_file::Instance;
use super::unknown::Unknown;
use crate::cameras::{Shake, SpringArm};
use crate::frames::Surface;
use crate::input::Draggable;
use crate::movers::{Agent, Follow, FollowPath, JointCommand, LookAt, MoveTo, RotateTo};
use crate::particles::{Emitter, EmitterState};
use crate::physics::{Character, Field, Inertia, JointRest};
use crate::picking::HitTest;
use crate::playback::{Animator, Ik, TemporaryNode, Timeline};
use crate::robots::{JointPath, KinematicMotion, Robot, RobotPhysics};
use crate::sensors::{DepthCamera, ForceSensor, Imu, Lidar, RangeScan};
use crate::targets::Blend;
use crate::velocity::Motion;

/// Work that is done for each type of component.
pub(super) trait ComponentVisitor {
    fn visit<T: AnyComponent>(&mut self) -> Result<()>;
}

macro_rules! built_in {
    ($($kind:ident)*) => {
        $(impl AnyComponent for $kind {})*

        /// Visits each built-in component that can be stored.
        pub(super) fn visit_built_in(visitor: &mut impl ComponentVisitor) -> Result<()> {
            $(visitor.visit::<$kind>()?;)*
            Ok(())
        }
    };
}

// A type whose defaults hold another's comes after it.
built_in! {
    Camera Instances LevelsOfDetail Light Material MaterialVariants Materials Mesh MorphWeights Occluder Skin
    EmitterState Effects Emitter Grid Highlight Section
    FirstPerson Fly Orbit Shake SpringArm Trackball
    Shape2d Flipbook Group2d Mask PointCloud Polyline Space Sprite Stacking Text
    Layout Accessible Disabled Draggable HitTest OnlyIn Tooltip
    Button Canvas Chart Checkbox Image Label List Menu Panel
    Progress Radio ScrollView Slider TextInput Toggle Viewport
    ColorPicker NumberField Splitter Table Tabs TextArea Tree
    Gizmo Ruler SelectionBox ViewCube
    PhysicsWorld Body Collider Character Field Joint JointRest SoftBody
    Inertia ReferenceFrame Surface
    MoveTo Agent Follow FollowPath JointCommand LookAt Motion RotateTo
    JointPath KinematicMotion Robot RobotPhysics DepthCamera ForceSensor Imu Lidar RangeScan
    Timeline Animator Blend Ik TemporaryNode
    Generated Instance Unknown
}

// These are never stored, so no name stands for them.
impl AnyComponent for LiveMesh {}
impl AnyComponent for LivePoints {}

//! The solvers that a program has, and the choice of one for a physics world.

use std::fmt;

use fourfold_core::{Error, ErrorCode, Result, require};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::absent::Absent;
use crate::{Determinism, Dimension, PhysicsFeature, PhysicsFeatures, PhysicsWorld, Solver, SolverCapabilities};

type Load = fn(&[u8]) -> Result<Box<dyn Solver>>;

/// A kind of solver: what it can do, and how one is made. Keep it in a `static`, and give that to `World::register_solver`.
#[derive(Debug)]
pub struct SolverAdapter {
    capabilities: SolverCapabilities,
    create: fn(&PhysicsWorld) -> Box<dyn Solver>,
    load: Load,
}

impl SolverAdapter {
    /// `create` makes an empty solver, and `load` reads what [`Solver::save`] wrote in the same version.
    pub const fn new(
        capabilities: SolverCapabilities,
        create: fn(&PhysicsWorld) -> Box<dyn Solver>,
        load: Load,
    ) -> Self {
        Self { capabilities, create, load }
    }

    /// The solver that a physics world has unless it chooses another.
    pub fn built_in(dimension: Dimension) -> &'static Self {
        if dimension == Dimension::Two { &RAPIER_2D } else { &RAPIER_3D }
    }

    /// Its name, and what it can do.
    pub const fn capabilities(&self) -> SolverCapabilities {
        self.capabilities
    }

    #[doc(hidden)]
    pub fn create(&self, settings: &PhysicsWorld) -> Box<dyn Solver> {
        (self.create)(settings)
    }

    #[doc(hidden)]
    pub fn load(&self, bytes: &[u8]) -> Result<Box<dyn Solver>> {
        (self.load)(bytes)
    }

    /// What stands in for a solver that the program lacks.
    const fn absent(name: &'static str, dimension: Dimension) -> Self {
        let capabilities =
            SolverCapabilities::new(name, SolverCapabilities::ABSENT, dimension, DETERMINISM, PhysicsFeatures::NONE);
        Self::new(capabilities, |_| Box::new(Absent), |_| Ok(Box::new(Absent)))
    }
}

const DETERMINISM: Determinism =
    if cfg!(feature = "cross-platform-determinism") { Determinism::CrossPlatform } else { Determinism::SamePlatform };

macro_rules! rapier {
    ($adapter:ident, $feature:literal, $engine:ident, $module:ident, $dimension:ident, lacks $($lacks:ident)*) => {
        #[cfg(feature = $feature)]
        static $adapter: SolverAdapter = SolverAdapter::new(
            SolverCapabilities::new(
                stringify!($engine),
                $engine::VERSION,
                Dimension::$dimension,
                DETERMINISM,
                PhysicsFeatures::all_but(&[$(PhysicsFeature::$lacks),*]),
            ),
            |settings| Box::new(crate::rapier::$module::Rapier::new(settings)),
            |bytes| Ok(Box::new(crate::rapier::$module::Rapier::load(bytes)?)),
        );
        #[cfg(not(feature = $feature))]
        static $adapter: SolverAdapter = SolverAdapter::absent(stringify!($engine), Dimension::$dimension);
    };
}

rapier!(RAPIER_2D, "physics-2d", rapier2d, two, Two, lacks Cylinder Cone HeightField BallJoint Cloth);
rapier!(RAPIER_3D, "physics-3d", rapier3d, three, Three, lacks Polygon Polyline Chain);

/// The name of a solver, such as `rapier2d`. It is held in place, so that a [`PhysicsWorld`] can be copied.
#[derive(Clone, Copy)]
pub struct SolverName {
    bytes: [u8; Self::BYTES],
    length: u8,
    /// The solver, once a world has looked the name up.
    adapter: Option<&'static SolverAdapter>,
}

impl SolverName {
    /// A longer name is cut to this, which is already too long to be any solver's.
    pub(crate) const BYTES: usize = 32;

    /// As text.
    pub fn as_str(&self) -> &str {
        self.bytes[..self.length.into()].utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    pub(crate) fn adapter(&self, dimension: Dimension) -> &'static SolverAdapter {
        static UNKNOWN: [SolverAdapter; 2] =
            [SolverAdapter::absent("unknown", Dimension::Two), SolverAdapter::absent("unknown", Dimension::Three)];
        let built_in = Some(SolverAdapter::built_in(dimension)).filter(|it| it.capabilities.name == self.as_str());
        self.adapter.or(built_in).unwrap_or(&UNKNOWN[dimension as usize])
    }
}

impl From<&str> for SolverName {
    fn from(name: &str) -> Self {
        let (mut bytes, length) = ([0; Self::BYTES], name.len().min(Self::BYTES));
        bytes[..length].copy_from_slice(&name.as_bytes()[..length]);
        Self { bytes, length: length as u8, adapter: None }
    }
}

impl PartialEq for SolverName {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl fmt::Debug for SolverName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for SolverName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SolverName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?.as_str().into())
    }
}

/// The solvers that a world knows beyond the built-in ones, in the order of their names.
#[derive(Clone, Default)]
pub struct SolverRegistry(Vec<&'static SolverAdapter>);

impl SolverRegistry {
    /// The built-in ones come first.
    pub fn all(&self) -> impl Iterator<Item = &'static SolverAdapter> + Clone {
        [&RAPIER_2D, &RAPIER_3D].into_iter().chain(self.0.iter().copied())
    }

    pub fn add(&mut self, adapter: &'static SolverAdapter) -> Result<()> {
        let (name, known) =
            (adapter.capabilities.name, self.all().find(|it| it.capabilities.name == adapter.capabilities.name));
        require!(
            known.is_none_or(|known| known.capabilities == adapter.capabilities),
            "another solver is named {name}"
        );
        self.0.extend(known.is_none().then_some(adapter));
        self.0.sort_by_key(|adapter| adapter.capabilities.name);
        Ok(())
    }

    /// Checks a world's settings, and gives them the solver that they name, or the first that has what they need.
    pub fn resolve(&self, mut settings: PhysicsWorld) -> Result<PhysicsWorld> {
        settings.check()?;
        let PhysicsWorld { dimension, needs, .. } = settings;
        let lacking = |adapter: &SolverAdapter| needs.iter().find(|&need| !adapter.capabilities.supports(need));
        let mut present = self.all().filter(|it| it.capabilities.version != SolverCapabilities::ABSENT);
        let adapter = match settings.solver {
            Some(name) => self.all().find(|it| it.capabilities.name == name.as_str()).ok_or_else(|| {
                let known: Vec<_> = present.map(|it| it.capabilities.name).collect();
                let message = format!("this world knows no solver named {name:?}, only {known:?}. Install its plugin, or call `register_solver`, first");
                Error::new(ErrorCode::SolverFailed, message)
            })?,
            None => match present.clone().find(|it| it.capabilities.dimension == dimension && lacking(it).is_none()) {
                Some(adapter) => adapter,
                None if present.clone().filter(|it| it.capabilities.dimension == dimension).count() < 2 => {
                    present.find(|it| it.capabilities.dimension == dimension).unwrap_or(SolverAdapter::built_in(dimension))
                }
                None => {
                    let faults = present.filter(|it| it.capabilities.dimension == dimension);
                    let faults: Vec<_> = faults.filter_map(|it| Some(format!("{} has no {}", it.capabilities.name, lacking(it)?))).collect();
                    let message = format!("no solver has all that this {dimension} physics world needs: {}", faults.join(", and "));
                    return Err(Error::new(ErrorCode::UnsupportedPhysicsFeature, message));
                }
            },
        };
        let SolverCapabilities { name, dimension: solved, .. } = adapter.capabilities;
        if solved != dimension {
            return Err(Error::new(
                ErrorCode::UnsupportedPhysicsFeature,
                format!("{name} solves {solved} physics worlds, and this one is {dimension}"),
            ));
        }
        needs.iter().try_for_each(|need| adapter.capabilities.require(need))?;
        if settings.solver.is_some()
            || needs != PhysicsFeatures::NONE
            || name != SolverAdapter::built_in(dimension).capabilities.name
        {
            settings.solver = Some(SolverName { adapter: Some(adapter), ..name.into() });
        }
        Ok(settings)
    }
}

//! Writes a shader graph as WGSL. Only numbers and fixed words are written, so a graph cannot say anything else.

use fourfold_scene3d::shader::{Function, GraphKind, Input, Node, Output, ShaderGraph, Stage};
use wgpu::TextureViewDimension;

use crate::layouts::dimension;

/// That of a graph's first texture, after a material's own.
const FIRST_BINDING: usize = 11;

fn type_of(width: u8) -> &'static str {
    ["f32", "vec2f", "vec3f", "vec4f"][usize::from(width) - 1]
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn input(input: Input, stage: Stage) -> &'static str {
    match input {
        Input::Time => "globals.time",
        Input::Uv => "in.uv.xy",
        Input::SecondUv => "in.uv.zw",
        Input::Position => "in.own_position",
        Input::Normal => "normalize_or_zero(in.own_normal)",
        Input::WorldPosition => "in.position - globals.origin",
        Input::WorldNormal => "(*material).normal",
        Input::TowardsEye => "towards_eye(in.position)",
        Input::BaseColor => "(*material).color",
        Input::ScreenUv if stage == Stage::Screen => "in.uv",
        Input::ScreenUv => "in.clip.xy / globals.size",
        Input::ScreenSize => "globals.size",
    }
}

fn call(function: Function, inputs: &[String], kind: &str) -> String {
    let name = match (function, inputs) {
        (Function::Add, [a, b]) => return format!("{a} + {b}"),
        (Function::Subtract, [a, b]) => return format!("{a} - {b}"),
        (Function::Multiply, [a, b]) => return format!("{a} * {b}"),
        (Function::Divide, [a, b]) => return format!("{a} / {b}"),
        (Function::Pow, [base, power]) => return format!("pow(max({base}, {kind}(0.0)), {power})"),
        (Function::Select, [holds, then, otherwise]) => {
            return format!("select({otherwise}, {then}, {holds} > {kind}(0.5))");
        }
        (Function::Step, [value, edge]) => return format!("step({edge}, {value})"),
        // Not every API defines it for edges that fall.
        (Function::Smoothstep, [value, low, high]) => {
            return format!("smoothstep({kind}(0.0), {kind}(1.0), ({value} - {low}) / ({high} - {low}))");
        }
        (Function::Ln, _) => "log".into(),
        (Function::Normalize, _) => "normalize_or_zero".into(),
        (Function::Noise, _) => "value_noise".into(),
        _ => format!("{function:?}").to_lowercase(),
    };
    format!("{name}({})", inputs.join(", "))
}

fn value(graph: &ShaderGraph, number: u32, stage: Stage) -> String {
    let width = graph.width(number);
    let (kind, first_lanes) = (type_of(width), &"xyzw"[..width.into()]);
    match &graph.wiring().nodes[number as usize] {
        Node::Constant(numbers) => format!("{kind}({})", listed(numbers.iter().map(|number| format!("{number:e}f")))),
        Node::Input(which) => input(*which, stage).into(),
        Node::Uniform { slot, .. } if stage == Stage::Paint => format!("numbers(in.uniforms + {slot}u).{first_lanes}"),
        Node::Sample { at, .. } if stage == Stage::Paint => format!("straight_color(in.image, n{at})"),
        Node::Element { texture, at, .. } => {
            let lanes =
                (0..width).map(|lane| format!("fourfold_element(graph_map_{texture}, n{at}, {width}u, {lane}u)"));
            format!("{kind}({})", listed(lanes))
        }
        Node::Uniform { slot, .. } if stage == Stage::Screen => format!("settings[{slot}].{first_lanes}"),
        Node::Uniform { slot, .. } => {
            format!("bitcast<vec4f>(extras[in.layers_extras_slot.z + {slot}u]).{first_lanes}")
        }
        Node::Attribute { slot, .. } => format!("in.{}_custom.{first_lanes}", ["first", "second"][usize::from(*slot)]),
        Node::Sample { texture, at } => {
            let is_array = dimension(&graph.wiring().textures[usize::from(*texture)]) == TextureViewDimension::D2Array;
            let at = if is_array { format!("n{at}.xy, max(i32(round(n{at}.z)), 0)") } else { format!("n{at}") };
            let (suffix, level) = if stage == Stage::Vertex { ("Level", ", 0.0") } else { ("", "") };
            format!("textureSample{suffix}(graph_map_{texture}, graph_sampler_{texture}, {at}{level})")
        }
        Node::Picture(at) => format!("source_at(n{at})"),
        Node::Distance(at) => format!("distance_in(prepass_at(n{at} * globals.size))"),
        Node::Swizzle { of, .. } if graph.width(*of) == 1 => format!("{kind}(n{of})"),
        Node::Swizzle { of, lanes } => format!("{kind}({})", listed(lanes.iter().map(|lane| format!("n{of}[{lane}]")))),
        Node::Join(parts) => format!("{kind}({})", listed(parts.iter().map(|part| format!("n{part}")))),
        Node::Call(function, inputs) => {
            let kind = type_of(inputs.iter().map(|&input| graph.width(input)).max().unwrap_or(1));
            call(*function, &inputs.iter().map(|input| format!("{kind}(n{input})")).collect::<Vec<_>>(), kind)
        }
    }
}

fn assignment(output: Output, root: u32) -> String {
    match output {
        Output::Offset | Output::Pixel | Output::Paint => format!("out = n{root};\n"),
        Output::Color => format!("(*material).color = vec4f(n{root}, (*material).color.a);\n"),
        Output::Alpha => format!("(*material).color.a = n{root};\n"),
        Output::Normal => format!("(*material).normal = normalize_or_zero(n{root});\n"),
        _ => format!("(*material).{} = n{root};\n", format!("{output:?}").to_lowercase()),
    }
}

/// Values are variables, so that a division by a constant zero is not an error in the source.
fn body(graph: &ShaderGraph, stage: Stage) -> String {
    let values = graph.order(stage).iter().map(|&number| format!("var n{number} = {};\n", value(graph, number, stage)));
    let outputs = graph.wiring().outputs.iter().filter(|(output, _)| output.stage() == stage);
    values.chain(outputs.map(|(&output, &root)| assignment(output, root))).collect()
}

pub(crate) fn wgsl(graph: &ShaderGraph) -> String {
    if graph.kind() == GraphKind::Paint {
        let values = body(graph, Stage::Paint);
        return format!("fn graph_paint(in: PaintPoint) -> vec4f {{\nvar out: vec4f;\n{values}return out;\n}}\n");
    }

    let bindings = graph.wiring().textures.iter().enumerate().map(|(index, source)| {
        let kind = match dimension(source) {
            TextureViewDimension::Cube => "cube",
            TextureViewDimension::D2Array => "2d_array",
            TextureViewDimension::D3 => "3d",
            _ => "2d",
        };
        let [map, sampler] = [0, 1].map(|which| format!("@group(1) @binding({})", FIRST_BINDING + 2 * index + which));
        format!("{map} var graph_map_{index}: texture_{kind}<f32>;\n{sampler} var graph_sampler_{index}: sampler;\n")
    });
    let [vertex, surface, screen] = [Stage::Vertex, Stage::Surface, Stage::Screen].map(|stage| body(graph, stage));
    let functions = if graph.kind() == GraphKind::Screen {
        format!(
            "@fragment fn custom_fragment(in: FullScreen) -> @location(0) vec4f {{\nvar out: vec4f;\n{screen}return out;\n}}\n"
        )
    } else {
        format!(
            "fn graph_offset(in: Fragment) -> vec3f {{\nvar out: vec3f;\n{vertex}return out;\n}}\n\
             fn graph_surface(in: Fragment, material: ptr<function, Material>) {{\n{surface}}}\n"
        )
    };
    bindings.chain([functions]).collect()
}

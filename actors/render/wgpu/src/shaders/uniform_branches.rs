//! Keeps Mesa's software Vulkan driver from compiling a shader again for each draw.
//!
//! That driver looks for branches that depend on uniforms alone. It compiles the shader with their values put in, at each draw,
//! and never frees the result. It leaves a branch alone if its condition comes out of an array.

use wgpu::naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, Module, Range, ScalarKind, Span,
    Statement, front,
};

const TABLE: &str = "fourfold_booleans";

pub(crate) fn is_needed(adapter: &wgpu::AdapterInfo) -> bool {
    adapter.backend == wgpu::Backend::Vulkan && adapter.driver == "llvmpipe"
}

/// The module, with each condition that reads a uniform looked up in a table of `false` and `true`. It gives `None` for
/// source that does not parse.
pub(crate) fn hidden(source: &str) -> Option<Module> {
    let mut module = front::wgsl::parse_str(&format!("{source}\nvar<private> {TABLE} = array(false, true);")).ok()?;
    let globals = &module.global_variables;
    let (table, _) = globals.iter().find(|(_, global)| global.name.as_deref() == Some(TABLE))?;
    let entries = module.entry_points.iter_mut().map(|entry| &mut entry.function);
    for Function { expressions, body, .. } in module.functions.iter_mut().map(|(_, function)| function).chain(entries) {
        let reads_uniform = uniform_reads(expressions, globals);
        Rewriter { expressions, reads_uniform, table }.rewrite(body);
    }
    Some(module)
}

/// For each expression, whether it is worked out from a uniform.
fn uniform_reads(expressions: &Arena<Expression>, globals: &Arena<GlobalVariable>) -> Vec<bool> {
    let mut found = Vec::with_capacity(expressions.len());
    for (_, expression) in expressions.iter() {
        let reads = |operand: &Handle<Expression>| found[operand.index()];
        found.push(match expression {
            Expression::GlobalVariable(global) => globals[*global].space == AddressSpace::Uniform,
            Expression::Load { pointer: operand }
            | Expression::Access { base: operand, .. }
            | Expression::AccessIndex { base: operand, .. }
            | Expression::Swizzle { vector: operand, .. }
            | Expression::Splat { value: operand, .. }
            | Expression::Unary { expr: operand, .. }
            | Expression::As { expr: operand, .. }
            | Expression::Relational { argument: operand, .. } => reads(operand),
            Expression::Binary { left, right, .. } => reads(left) || reads(right),
            Expression::Select { condition, accept, reject } => [condition, accept, reject].into_iter().any(reads),
            Expression::Math { arg, arg1, arg2, .. } => reads(arg) || arg1.iter().chain(arg2).any(reads),
            Expression::Compose { components, .. } => components.iter().any(reads),
            _ => false,
        });
    }
    found
}

struct Rewriter<'a> {
    expressions: &'a mut Arena<Expression>,
    reads_uniform: Vec<bool>,
    table: Handle<GlobalVariable>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, block: &mut Block) {
        for (mut statement, span) in std::mem::take(block).span_into_iter() {
            match &mut statement {
                Statement::If { condition, accept, reject } => {
                    self.look_up(condition, block);
                    self.rewrite(accept);
                    self.rewrite(reject);
                }
                Statement::Loop { body, continuing, break_if } => {
                    self.rewrite(body);
                    self.rewrite(continuing);
                    if let Some(condition) = break_if {
                        self.look_up(condition, continuing);
                    }
                }
                Statement::Switch { cases, .. } => cases.iter_mut().for_each(|case| self.rewrite(&mut case.body)),
                Statement::Block(inner) => self.rewrite(inner),
                _ => {}
            }
            block.push(statement, span);
        }
    }

    /// Replaces a condition with its entry in the table, which is read at the end of `block`.
    fn look_up(&mut self, condition: &mut Handle<Expression>, block: &mut Block) {
        if !self.reads_uniform[condition.index()] {
            return;
        }
        let mut add = |expression| self.expressions.append(expression, Span::UNDEFINED);
        let base = add(Expression::GlobalVariable(self.table));
        let index = add(Expression::As { expr: *condition, kind: ScalarKind::Uint, convert: Some(4) });
        let pointer = add(Expression::Access { base, index });
        *condition = add(Expression::Load { pointer });
        block.push(Statement::Emit(Range::new_from_bounds(index, *condition)), Span::UNDEFINED);
    }
}

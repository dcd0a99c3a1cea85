//! Finds a `<use>` that comes round to itself, which usvg would leave out without a word.

use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Uses {
    numbers: HashMap<String, usize>,
    /// For each id, those that its element holds or uses.
    inside: Vec<Vec<usize>>,
    /// Whether an element has each.
    is_defined: Vec<bool>,
}

impl Uses {
    fn number(&mut self, id: &str) -> usize {
        let next = self.numbers.len();
        let number = *self.numbers.entry(id.into()).or_insert(next);
        self.inside.resize(self.numbers.len(), Vec::new());
        self.is_defined.resize(self.numbers.len(), false);
        number
    }

    /// Notes a use within the element `holder`.
    pub(super) fn add(&mut self, holder: Option<usize>, id: &str) -> usize {
        let number = self.number(id);
        holder.into_iter().for_each(|holder| self.inside[holder].push(number));
        number
    }

    /// Notes an element with an id, and gives its number. Editors repeat ids, and the first has it.
    pub(super) fn define(&mut self, holder: Option<usize>, id: &str) -> Option<usize> {
        let number = self.number(id);
        (!std::mem::replace(&mut self.is_defined[number], true)).then(|| self.add(holder, id))
    }

    /// Takes away what nothing holds, until only cycles and what is in them are left.
    pub(super) fn omission(self) -> Option<String> {
        let mut holders = vec![0; self.inside.len()];
        self.inside.iter().flatten().for_each(|&inner| holders[inner] += 1);
        let mut free: Vec<_> = (0..holders.len()).filter(|&number| holders[number] == 0).collect();
        while let Some(number) = free.pop() {
            for &inner in &self.inside[number] {
                holders[inner] -= 1;
                free.extend((holders[inner] == 0).then_some(inner));
            }
        }
        let caught = self.numbers.iter().filter(|&(_, &number)| holders[number] > 0).min_by_key(|(_, number)| **number);
        caught.map(|(id, _)| format!("a cycle of <use> elements, which draws {id:?}, is left out"))
    }
}

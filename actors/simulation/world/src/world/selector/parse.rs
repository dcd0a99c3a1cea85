//! The selector grammar.

use std::str::FromStr;

use fourfold_core::{Error, ErrorCode, Result};
use fourfold_graph::Authority;

use super::{Selector, Step, Term};

const MAX_BYTES: usize = 1024;
const AUTHORITIES: [(&str, Authority); 8] = [
    ("manual", Authority::Manual),
    ("animation", Authority::Animation),
    ("kinematic", Authority::Kinematic),
    ("physics", Authority::Physics),
    ("blended", Authority::Blended),
    ("constraint", Authority::Constraint),
    ("network", Authority::Network),
    ("frame", Authority::Frame),
];

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            let message = format!("a selector of {} bytes is over the limit of {MAX_BYTES}", text.len());
            return Err(Error::new(ErrorCode::InvalidSelector, message));
        }
        let mut parser = Parser { text, rest: text };
        let mut chains = vec![parser.chain()?];
        while parser.eat(',') {
            chains.push(parser.chain()?);
        }
        Ok(Self(chains))
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

fn in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-')
}

impl Parser<'_> {
    fn expected(&self, what: &str) -> Error {
        let column = self.text.chars().count() - self.rest.chars().count() + 1;
        Error::new(
            ErrorCode::InvalidSelector,
            format!("expected {what} at column {column} of the selector {:?}", self.text),
        )
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Returns whether there was any.
    fn skip_space(&mut self) -> bool {
        let before = self.rest.len();
        self.rest = self.rest.trim_start();
        self.rest.len() < before
    }

    fn word(&mut self, what: &str, allowed: fn(char) -> bool) -> Result<String> {
        let (word, rest) = match ['"', '\''].into_iter().find(|&quote| self.eat(quote)) {
            Some(quote) => self.rest.split_once(quote).ok_or_else(|| self.expected("text and a closing quote"))?,
            None if self.rest.starts_with(allowed) => {
                self.rest.split_at(self.rest.find(|c| !allowed(c)).unwrap_or(self.rest.len()))
            }
            None => return Err(self.expected(what)),
        };
        self.rest = rest;
        Ok(word.to_owned())
    }

    fn chain(&mut self) -> Result<Vec<Step>> {
        let (mut steps, mut direct) = (Vec::new(), false);
        loop {
            self.skip_space();
            steps.push(Step { direct, terms: self.terms()? });
            let spaced = self.skip_space();
            if self.rest.is_empty() || self.rest.starts_with(',') {
                return Ok(steps);
            }
            direct = self.eat('>');
            if !direct && !spaced {
                return Err(self.expected("a space, `>` or `,`"));
            }
        }
    }

    fn terms(&mut self) -> Result<Vec<Term>> {
        let mut terms = Vec::new();
        if !self.eat('*') && !self.rest.starts_with(['.', '#', '[']) {
            terms.push(Term::Component(self.word("a component, `*`, `.`, `#` or `[`", in_word)?));
        }
        loop {
            terms.push(if self.eat('.') {
                Term::Tag(self.word("a tag", in_word)?)
            } else if self.eat('#') {
                Term::Id(self.word("an id", in_word)?)
            } else if self.eat('[') {
                self.attribute()?
            } else {
                return Ok(terms);
            });
        }
    }

    fn attribute(&mut self) -> Result<Term> {
        self.skip_space();
        let key = self.word("an attribute", in_word)?;
        self.skip_space();
        let mut value = None;
        if self.eat('=') {
            self.skip_space();
            value = Some(self.word("a value", |c| in_word(c) || c == '.')?);
            self.skip_space();
        }
        let flag = || value.as_deref().unwrap_or("true").parse().map_err(|_| self.expected("`true` or `false`"));
        let text = || value.clone().ok_or_else(|| self.expected("`=` and a value"));
        let term = match key.as_str() {
            "visible" => Term::Visible(flag()?),
            "enabled" => Term::Enabled(flag()?),
            "name" => Term::Name(text()?),
            "layer" => Term::Layer(text()?),
            "authority" => {
                let known = AUTHORITIES.into_iter().find(|&(name, _)| value.as_deref() == Some(name));
                Term::Authority(known.ok_or_else(|| self.expected("an authority, such as `physics`,"))?.1)
            }
            _ => Term::Metadata { key, value },
        };
        if self.eat(']') { Ok(term) } else { Err(self.expected("`]`")) }
    }
}

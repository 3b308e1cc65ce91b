//! Rewrites JSON from one spelling to the other in one pass, following a description.

use super::{
    Direction, JsonText, Mismatch, Mode, Problem,
    fields::{Fields, OpenObject, Output},
    replace_lone_surrogates,
    scanner::Scanner,
    text::unquoted,
    union::pick,
};
use crate::shape::{Field, Record, Shape};

type Done = Result<(), Mismatch>;

pub(super) struct Transcoder<'a> {
    pub input: Scanner<'a>,
    output: Output,
    mode: Mode<'a>,
}

impl<'a> Transcoder<'a> {
    pub fn new(input: &'a [u8], mode: Mode<'a>) -> Self {
        let output = Output { json: Vec::with_capacity(input.len() + 64), members: Vec::new() };
        Self { input: Scanner::new(input, mode.max_depth), output, mode }
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Mismatch> {
        self.input.end()?;
        if self.input.saw_surrogate {
            replace_lone_surrogates(&mut self.output.json);
        }
        Ok(self.output.json)
    }

    /// As `value`, but the outermost value must fit in any mode, or the answer is not the one asked for.
    pub fn root(&mut self, shape: &Shape) -> Done {
        if starts_like(shape, self.input.peek()) { self.value(shape) } else { Err(self.expected(shape)) }
    }

    fn value(&mut self, shape: &Shape) -> Done {
        match (shape, self.input.peek()) {
            (Shape::Record(record), b'{') => self.record(record),
            (Shape::List(item), b'[') => self.list(item),
            (Shape::Map(entry), b'{') => self.map(entry),
            (Shape::Nullable(inner), first) if first != b'n' => self.value(inner),
            _ if !self.mode.strict && !matches!(shape, Shape::Union(_)) => self.copy(),
            (Shape::Union(union), _) => {
                let value = JsonText(self.input.clone().value()?);
                match pick(union, value, self.mode.direction) {
                    Some(member) => self.value(union.members[member]),
                    None if self.mode.direction == Direction::FromWire => self.copy(),
                    None => Err(self.expected(shape)),
                }
            }
            (Shape::Int, b'-' | b'0'..=b'9') => self.integer(),
            (_, first) if starts_like(shape, first) => self.copy(),
            _ => Err(self.expected(shape)),
        }
    }

    #[inline(always)]
    fn copy(&mut self) -> Done {
        self.output.json.extend_from_slice(self.input.value()?);
        Ok(())
    }

    /// JSON has one kind of number, so `3.0` and `3e0` are whole too.
    fn integer(&mut self) -> Done {
        let number = self.input.value()?;
        if number.iter().all(u8::is_ascii_digit) && number.len() <= 18 {
            self.output.json.extend_from_slice(number);
            return Ok(());
        }
        let is_whole = |value: &f64| *value == (*value as i64) as f64;
        let whole =
            JsonText(number).parse().or_else(|| JsonText(number).number().filter(is_whole).map(|n| n as i64));
        let whole = whole.ok_or(Problem::Expected("a whole number"))?;
        self.output.json.extend_from_slice(whole.to_string().as_bytes());
        Ok(())
    }

    fn list(&mut self, item: &Shape) -> Done {
        self.output.json.push(b'[');
        let (mut more, mut index) = (self.input.open(b']')?, 0);
        while more {
            let (written, members) = (self.output.json.len(), self.output.members.len());
            match self.value(item) {
                Ok(()) => self.output.json.push(b','),
                // The item has been read to its end, and is of no use.
                Err(mismatch) if mismatch.lacks_own_essential() => {
                    self.output.json.truncate(written);
                    self.output.members.truncate(members);
                }
                Err(mismatch) => return Err(mismatch.at_index(index)),
            }
            (more, index) = (self.input.more(b']')?, index + 1);
        }
        self.output.close(b']');
        Ok(())
    }

    fn map(&mut self, entry: &Shape) -> Done {
        self.output.json.push(b'{');
        let mut more = self.input.open(b'}')?;
        while more {
            let key = unquoted(self.input.key()?);
            self.output.begin_member(key);
            self.value(entry).map_err(|mismatch| mismatch.under(&String::from_utf8_lossy(key)))?;
            self.output.json.push(b',');
            more = self.input.more(b'}')?;
        }
        self.output.close(b'}');
        Ok(())
    }

    fn record(&mut self, record: &'static Record) -> Done {
        let direction = self.mode.direction;
        let object = &mut OpenObject { first_member: self.output.members.len(), present: 0 };
        self.output.json.push(b'{');
        let (mut more, mut expected) = (self.input.open(b'}')?, 0);
        while more {
            let key = unquoted(self.input.key()?);
            match find_field(record, key, expected, direction) {
                Some(index) => {
                    let under_key =
                        |mismatch: Mismatch| mismatch.under(direction.read_key(&record.fields[index]));
                    self.field(record, index, key, object).map_err(under_key)?;
                    expected = index + 1;
                }
                None if direction == Direction::FromWire => self.output.member(key, self.input.value()?),
                None => drop(self.input.value()?),
            }
            more = self.input.more(b'}')?;
        }
        if let (Some(rule), Direction::FromWire) = (record.on_read, direction) {
            rule(&mut self.fields(record, object))?;
        }
        for (index, field) in record.fields.iter().enumerate() {
            if object.present & (1 << index) == 0 && self.fill_in(field)? {
                object.present |= 1 << index;
            }
        }
        if let (Some(rule), Direction::ToWire) = (record.on_write, direction) {
            rule(&mut self.fields(record, object))?;
        }
        self.output.members.truncate(object.first_member);
        self.output.close(b'}');
        Ok(())
    }

    #[inline(always)]
    fn field(&mut self, record: &'static Record, index: usize, key: &[u8], object: &mut OpenObject) -> Done {
        let (field, direction) = (&record.fields[index], self.mode.direction);
        let (marks, written_key) = (field.marks, direction.written_key(field));
        let repeated = object.present & (1 << index) != 0;
        // Of two spellings of one field, camelCase wins.
        let outranked = repeated && key != field.names.public.as_bytes();
        let first = self.input.peek();
        if outranked
            || (marks.local && direction == Direction::ToWire)
            || (first == b'n' && self.null_is_absent(field))
        {
            return self.input.value().map(drop);
        }
        if repeated {
            self.fields(record, object).remove(written_key);
        }

        let member = self.output.begin_member(written_key.as_bytes());
        if marks.untouched || (first == b'n' && marks.nullable) {
            self.copy()
        } else {
            self.value(field.shape)
        }?;
        let value = JsonText(&self.output.json[member.value..]);
        // An enum's `Default` is the empty string, which says that the caller never chose.
        let unchosen = || direction == Direction::ToWire && matches!(field.shape, Shape::Choice(_));
        if value.is_empty() && (marks.empty_is_absent || unchosen()) {
            self.output.json.truncate(member.key);
            return Ok(());
        }
        if let Some((min, max)) = marks.range
            && value.number().is_some_and(|number| !(min..=max).contains(&number))
        {
            return Err(Problem::OutOfRange(min, max).into());
        }
        self.output.end_member(member);
        object.present |= 1 << index;
        Ok(())
    }

    fn null_is_absent(&self, field: &Field) -> bool {
        let marks = field.marks;
        match (field.shape, self.mode.direction) {
            (Shape::Json | Shape::Nullable(_), _) => false,
            (_, Direction::FromWire) => !marks.nullable,
            (_, Direction::ToWire) => marks.optional && (marks.nullable || self.mode.in_query),
        }
    }

    /// Writes what stands for a field that the input lacks, and says whether anything does.
    fn fill_in(&mut self, field: &Field) -> Result<bool, Mismatch> {
        let (marks, direction) = (field.marks, self.mode.direction);
        let missing = |problem| Err(Mismatch::from(problem).under(direction.read_key(field)));
        let stand_in = match (direction, marks.default, field.shape) {
            (Direction::ToWire, Some(default), _) => default,
            _ if marks.optional || marks.local && direction == Direction::ToWire => return Ok(false),
            (Direction::ToWire, ..) if marks.nullable && marks.empty_is_absent => "null",
            (Direction::ToWire, ..) => return missing(Problem::Missing),
            (_, Some(default), _) => default,
            _ if marks.essential => return missing(Problem::MissingEssential),
            _ if marks.nullable => "null",
            (.., Shape::Json) => "null",
            (.., Shape::List(_)) => "[]",
            (.., Shape::Map(_)) => "{}",
            _ if self.mode.strict => return missing(Problem::Missing),
            _ => return Ok(false),
        };
        let member = self.output.begin_member(direction.written_key(field).as_bytes());
        // A record that stands in as `{}` gets its own stand-ins.
        let input = std::mem::replace(&mut self.input, Scanner::new(stand_in.as_bytes(), super::MAX_DEPTH));
        let written = if stand_in == "null" { self.copy() } else { self.value(field.shape) };
        self.input = input;
        self.output.end_member(member);
        written.map(|()| true)
    }

    fn fields<'s>(&'s mut self, record: &'static Record, object: &'s mut OpenObject) -> Fields<'s> {
        let Mode { direction, call_input, .. } = self.mode;
        Fields { record, direction, output: &mut self.output, object, call_input }
    }

    #[cold]
    fn expected(&mut self, shape: &Shape) -> Mismatch {
        let kind = match shape {
            Shape::Text | Shape::Choice(_) => "a string",
            Shape::Int => "a whole number",
            Shape::Number => "a number",
            Shape::Bool => "true or false",
            Shape::Literal(json) => json,
            Shape::List(_) => "a list",
            Shape::Object | Shape::Record(_) | Shape::Map(_) => "an object",
            Shape::Json | Shape::Union(_) => "one of its declared forms",
            Shape::Nullable(inner) => return self.expected(inner),
        };
        self.input.value().err().unwrap_or_else(|| Problem::Expected(kind).into())
    }
}

/// Whether a value that begins with this byte is of the shape's kind.
pub(super) fn starts_like(shape: &Shape, first: u8) -> bool {
    match shape {
        Shape::Text | Shape::Choice(_) => first == b'"',
        Shape::Int | Shape::Number => matches!(first, b'-' | b'0'..=b'9'),
        Shape::Bool => matches!(first, b't' | b'f'),
        Shape::Json => true,
        Shape::Literal(json) => json.as_bytes()[0] == first,
        Shape::List(_) => first == b'[',
        Shape::Object | Shape::Record(_) | Shape::Map(_) => first == b'{',
        Shape::Union(union) => union.members.iter().any(|member| starts_like(member, first)),
        Shape::Nullable(inner) => first == b'n' || starts_like(inner, first),
    }
}

/// Looks from `expected` onwards, since keys mostly come in the order of their declaration.
#[inline(always)]
pub(super) fn find_field(
    record: &Record,
    key: &[u8],
    expected: usize,
    direction: Direction,
) -> Option<usize> {
    let fields = record.fields;
    let is_key = |index: &usize| direction.read_key(&fields[*index]).as_bytes() == key;
    (expected..fields.len()).find(is_key).or_else(|| (0..expected).find(is_key)).or_else(|| {
        let respelled = |field: &Field| is_respelling(key, field.names.public);
        (direction == Direction::FromWire).then(|| fields.iter().position(respelled))?
    })
}

/// Servers have spelled some keys both ways, as in `scope_id` and `scopeId`.
fn is_respelling(key: &[u8], name: &str) -> bool {
    let snake_case = name.bytes().flat_map(|byte| {
        byte.is_ascii_uppercase().then_some(b'_').into_iter().chain([byte.to_ascii_lowercase()])
    });
    key == name.as_bytes() || (key.len() > name.len() && snake_case.eq(key.iter().copied()))
}

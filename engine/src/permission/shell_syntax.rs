//! Splits a shell command into its simple commands. Whatever is not known to be harmless lowers its clarity.

use tree_sitter::{Node, Parser};

use super::command_line::{Clarity, CommandLine};

/// Programs whose arguments are another command.
const LAUNCHERS: &str =
    "builtin busybox command doas env exec find nice nohup setsid stdbuf sudo time timeout xargs";
/// Programs that take a command as text.
const INTERPRETERS: &str = "bash dash eval ksh sh trap zsh";
/// How far into a launcher's arguments the real program is looked for.
const LAUNCHER_OPTIONS: usize = 16;
const DEEPEST_SCRIPT: u32 = 3;

impl CommandLine {
    pub(crate) fn parse(text: &str) -> Self {
        Self::parse_nested(text, 0)
    }

    fn parse_nested(text: &str, depth: u32) -> Self {
        let mut line =
            Self { text: text.into(), parts: Vec::new(), disguised: Vec::new(), clarity: Clarity::Plain };
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()
            .and_then(|()| parser.parse(text, None));
        let Some(tree) = tree.filter(|_| depth <= DEEPEST_SCRIPT) else {
            return Self { clarity: Clarity::Unknown, ..line };
        };
        // The grammar takes these for spaces between words, and the shell does not.
        let is_odd_space = |c: char| (c.is_whitespace() || c.is_control()) && !matches!(c, ' ' | '\t' | '\n');
        if tree.root_node().has_error() || text.contains(is_odd_space) || text.contains("\\\n") {
            line.lower(Clarity::Unknown);
        }
        let (mut waiting, mut read_to) = (vec![tree.root_node()], 0);
        while let Some(node) = waiting.pop() {
            line.lower(clarity_of(node, text));
            if node.kind() == "command" {
                line.add_command(node, text, depth);
            }
            if node.child_count() == 0 || node.kind() == "string" {
                let skipped = text.get(read_to..node.start_byte()).unwrap_or_default();
                if !skipped.trim().is_empty() {
                    line.lower(Clarity::Intricate);
                }
                read_to = read_to.max(node.end_byte());
            }
            waiting.extend(node.children(&mut node.walk()).collect::<Vec<_>>().into_iter().rev());
        }
        if line.parts.is_empty() || !text[read_to..].trim().is_empty() {
            line.lower(Clarity::Intricate);
        }
        line
    }

    fn lower(&mut self, clarity: Clarity) {
        self.clarity = self.clarity.max(clarity);
    }

    fn add_command(&mut self, command: Node, text: &str, depth: u32) {
        let mut nodes: Vec<_> = command.child_by_field_name("name").into_iter().collect();
        nodes.extend(command.children_by_field_name("argument", &mut command.walk()));
        let gaps = nodes.windows(2).map(|pair| &text[pair[0].end_byte()..pair[1].start_byte()]);
        if gaps.into_iter().any(|gap| gap.is_empty() || gap.contains('\n')) {
            self.lower(Clarity::Unknown);
        }
        let words: Vec<_> = nodes.iter().map(|node| unquoted(&text[node.byte_range()])).collect();
        let Some(program) = words.first() else { return };
        if program.contains(['$', '`', '*', '?', '{', ' ', '\t', '\n'])
            || program.len() > 1 && program.contains('[')
        {
            self.lower(Clarity::Unknown);
        }
        self.parts.push(words.join(" "));

        let is_among = |names: &str, word: &str| names.split(' ').any(|name| name == file_name(word));
        let candidates = if is_among(LAUNCHERS, program) { LAUNCHER_OPTIONS } else { 1 };
        for (at, word) in words.iter().enumerate().take(candidates) {
            let rest = &words[at + 1..];
            self.disguised
                .push(rest.iter().fold(file_name(word).into(), |all: String, word| all + " " + word));
            if is_among(INTERPRETERS, word) {
                let script: Vec<_> = rest.iter().skip_while(|word| word.starts_with('-')).cloned().collect();
                let inner = Self::parse_nested(&script.join(" "), depth + 1);
                self.lower(if script.is_empty() { Clarity::Unknown } else { inner.clarity });
                self.disguised.extend(inner.parts.into_iter().chain(inner.disguised));
                break;
            }
        }
    }
}

fn clarity_of(node: Node, text: &str) -> Clarity {
    let own = &text[node.byte_range()];
    match node.kind() {
        "command_substitution" | "process_substitution" => Clarity::Substituting,
        // Substitutions inside these are not always parsed.
        "heredoc_body" | "expansion" | "regex" | "extglob_pattern"
            if own.contains('`') || own.contains("$(") =>
        {
            Clarity::Unknown
        }
        "word" if has_unescaped(own, " \t\n;&|<>()`'\"") => Clarity::Unknown,
        "word" if has_unescaped(own, "$") || own.starts_with('#') => Clarity::Intricate,
        "string_content" if has_unescaped(own, "`") => Clarity::Unknown,
        "file_redirect" if own.contains('\n') => Clarity::Unknown,
        // Words after a redirection's file are arguments, which the grammar does not give to the command.
        "file_redirect" if node.children_by_field_name("destination", &mut node.walk()).count() > 1 => {
            Clarity::Unknown
        }
        "file_redirect" => match own.replace(' ', "").as_str() {
            "2>&1" | ">&2" | "1>&2" | ">/dev/null" | "1>/dev/null" | "2>/dev/null" => Clarity::Plain,
            _ => Clarity::Intricate,
        },
        "program"
        | "list"
        | "pipeline"
        | "command"
        | "command_name"
        | "redirected_statement"
        | "word"
        | "number"
        | "string"
        | "string_content"
        | "raw_string"
        | "concatenation"
        | "file_descriptor"
        | "\""
        | ";"
        | "&&"
        | "||"
        | "|"
        | ">"
        | ">&" => Clarity::Plain,
        _ => Clarity::Intricate,
    }
}

fn has_unescaped(text: &str, special: &str) -> bool {
    let mut is_escaped = false;
    text.chars().any(|character| {
        let counts = !is_escaped && special.contains(character);
        is_escaped = !is_escaped && character == '\\';
        counts
    })
}

/// A word as the program receives it, but for expansions.
fn unquoted(word: &str) -> String {
    let (mut plain, mut quote, mut characters) = (String::new(), None, word.chars().peekable());
    while let Some(character) = characters.next() {
        match (character, quote) {
            ('\'' | '"', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ('\\', None) => plain.push(characters.next().unwrap_or('\\')),
            ('\\', Some('"')) => {
                plain.push(characters.next_if(|next| "$`\"\\".contains(*next)).unwrap_or('\\'))
            }
            _ => plain.push(character),
        }
    }
    plain
}

fn file_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

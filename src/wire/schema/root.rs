//! OpenAI and Anthropic refuse a tool whose schema has a combinator at its root, and with it the whole request.

use crate::json::schema::resolve;
use crate::json::{self, Document, Json, Writer};
use crate::substring;
use crate::wire::layout::pick;

const COMBINATORS: [&str; 4] = ["anyOf", "oneOf", "allOf", "not"];
const COPY: &str = "rootCombinators";
/// Enough for a union of intersections. Deeper properties are still in the description.
const LEVELS: usize = 2;

/// The root gets the properties of the combinators' members, and the model reads the rest in the description.
pub fn without_combinators(schema: &str) -> String {
    let document = Document::trusted(schema);
    let root = document.root();
    let combinators = pick(root, &COMBINATORS);
    if combinators.is_empty() {
        return schema.to_owned();
    }
    let flat = json::object(|out| {
        for (key, value) in root.members() {
            if !COMBINATORS.contains(&key.escaped()) && !key.is("properties") && !key.is("description") {
                out.key(&key.text()).value(value);
            }
        }
        out.key("properties").object(|out| write_properties(root, out));
        out.field("description", format!("{} {combinators}", root.get("description").text()).trim_ascii());
    });
    keep_references(flat, &combinators)
}

/// References into the combinators lead to a copy of them among the definitions.
fn keep_references(flat: String, combinators: &str) -> String {
    let starts = COMBINATORS.map(|key| format!(r##""$ref":"#/{key}"##));
    if !starts.iter().any(|start| substring::contains(&flat, start)) {
        return flat;
    }
    let whole = json::merged(&flat, &format!(r#"{{"$defs":{{"{COPY}":{combinators}}}}}"#));
    starts.iter().fold(whole, |schema, start| {
        substring::replace(&schema, start, &substring::replace(start, "#", &format!("#/$defs/{COPY}")))
    })
}

/// Adds the properties of the members of `schema`'s combinators, down to `levels` of nesting.
fn collect_forms<'a>(root: Json<'a>, schema: Json<'a>, levels: usize, forms: &mut Vec<(Json<'a>, Json<'a>)>) {
    for key in COMBINATORS.iter().filter(|_| levels > 0) {
        for member in schema.get(key).items() {
            let member = resolve(root, &member.get("$ref").text()).unwrap_or(member);
            forms.extend(member.get("properties").members());
            collect_forms(root, member, levels - 1, forms);
        }
    }
}

fn write_properties(root: Json, out: &mut Writer) {
    let mut forms = Vec::new();
    collect_forms(root, root, LEVELS, &mut forms);
    let own = root.get("properties");
    for (index, &(name, form)) in forms.iter().enumerate() {
        let is_same_name = |other: &&(Json, Json)| other.0.raw() == name.raw();
        if own.get(&name.text()).is_set() || forms.iter().take(index).any(|it| is_same_name(&it)) {
            continue;
        }
        // A property that several members have may be as any of them has it.
        let all = forms.iter().filter(is_same_name);
        match all.clone().count() {
            1 => out.key(&name.text()).value(form),
            _ => out.key(&name.text()).object(|out| {
                out.key("anyOf").array(|out| all.for_each(|(_, form)| out.value(form)));
            }),
        }
    }
    out.members_of(own.raw());
}

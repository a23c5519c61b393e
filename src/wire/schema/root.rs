//! OpenAI and Anthropic refuse a tool whose schema has a combinator at its root, and with it the whole request.

use crate::json::schema::resolve;
use crate::json::{self, Document, Json, Writer};

const COMBINATORS: [&str; 4] = ["anyOf", "oneOf", "allOf", "not"];

/// The root gets the properties of the combinators' members, and the model reads the rest in the description.
pub fn without_combinators(schema: &str) -> String {
    let document = Document::trusted(schema);
    let root = document.root();
    if !COMBINATORS.iter().any(|key| root.get(key).is_set()) {
        return schema.to_owned();
    }
    let combinators = json::object(|out| {
        for key in COMBINATORS {
            out.field(key, root.get(key));
        }
    });
    json::object(|out| {
        for (key, value) in root.members() {
            if !COMBINATORS.contains(&key.escaped()) && !key.is("properties") && !key.is("description") {
                out.key(&key.text()).value(value);
            }
        }
        out.key("properties").object(|out| write_properties(root, out));
        out.field("description", format!("{} {combinators}", root.get("description").text()).trim_ascii());
    })
}

fn write_properties(root: Json, out: &mut Writer) {
    let mut forms: Vec<(Json, Json)> = Vec::new();
    for key in COMBINATORS {
        for member in root.get(key).items() {
            let member = resolve(root, &member.get("$ref").text()).unwrap_or(member);
            forms.extend(member.get("properties").members());
        }
    }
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

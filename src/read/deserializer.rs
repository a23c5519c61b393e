//! serde's `Deserializer` over an indexed document. The module's page has the rules.
//!
//! A struct is given its fields as a sequence, in the order declared. serde's code for that is a fraction of its code
//! for a map, and all the checks are then in functions that are not generic.

use std::cell::Cell;

use serde::de::value::{StrDeserializer, U32Deserializer};
use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::fault::{FUNCTION_KEY, Fault};
use crate::json::{Items, Json, Kind, Members, clipped};
use crate::substring;

const ANY_OTHER_KEYS: &str = "*";
const SAME_OBJECT: &str = "...";

type Result<T> = std::result::Result<T, Fault>;

/// serde is given a reference to it, which its code passes on without a copy.
pub struct Deserializer<'k, 'de> {
    json: Json<'de>,
    /// The keys that other types read from this same object.
    taken: Option<&'k Keys<'k, 'de>>,
}

/// The keys that one type reads from an object.
struct Keys<'k, 'de> {
    object: &'k Deserializer<'k, 'de>,
    own: &'k [&'static str],
    /// How many of them a struct has begun to read. Reading stops at the first fault, so that lies in the last.
    begun: Cell<usize>,
}

impl<'k, 'de> Keys<'k, 'de> {
    fn new(object: &'k Deserializer<'k, 'de>, own: &'k [&'static str]) -> Self {
        Self { object, own, begun: Cell::new(0) }
    }

    fn contains(&self, key: &str) -> bool {
        self.own.contains(&key) || self.object.taken.is_some_and(|earlier| earlier.contains(key))
    }

    fn public(&self) -> Vec<&str> {
        let mut keys = self.object.taken.map(Keys::public).unwrap_or_default();
        keys.extend(self.own.iter().filter(|key| !key.starts_with('$') && **key != SAME_OBJECT));
        keys
    }

    fn check_struct(&self, name: &str) -> Result<()> {
        let Self { object, own, .. } = self;
        let wants_function = own.contains(&FUNCTION_KEY);
        let is_valid =
            if wants_function { object.json.get(FUNCTION_KEY).is_set() } else { object.is_object() };
        object.require(is_valid, if name.as_bytes().contains(&b' ') { name } else { "an object" })?;
        if own.contains(&SAME_OBJECT) || self.contains(ANY_OTHER_KEYS) {
            return Ok(());
        }
        let is_known = |key: &str| key.starts_with('$') || (self.contains(key) && key != SAME_OBJECT);
        match object.json.members().find(|(key, value)| value.is_set() && !is_known(key.escaped())) {
            Some((key, _)) => {
                Err(Fault::new(format!("is unknown: use {}", self.public().join(", "))).at_key(&key.text()))
            }
            None => Ok(()),
        }
    }

    /// The same object, for a type that reads its other keys.
    fn rest(&self) -> Deserializer<'_, 'de> {
        Deserializer { json: self.object.json, taken: Some(self) }
    }

    fn next_field(&self) -> Deserializer<'_, 'de> {
        self.begun.set(self.begun.get() + 1);
        match self.current() {
            SAME_OBJECT => self.rest(),
            key => Deserializer::new(self.object.json.get(key)),
        }
    }

    fn current(&self) -> &'static str {
        self.own.get(self.begun.get().wrapping_sub(1)).copied().unwrap_or_default()
    }

    fn in_current_field(&self, fault: Fault) -> Fault {
        let key = self.current();
        if key == SAME_OBJECT || key.starts_with('$') { fault } else { fault.at_key(key) }
    }
}

impl<'de> Deserializer<'_, 'de> {
    pub fn new(json: Json<'de>) -> Self {
        Self { json, taken: None }
    }

    fn is_object(&self) -> bool {
        self.json.kind() == Kind::Object && !self.json.get(FUNCTION_KEY).is_set()
    }

    fn require(&self, is_valid: bool, what: &str) -> Result<()> {
        if is_valid { Ok(()) } else { Err(Fault::expected(what, self.json)) }
    }

    /// A missing list is an empty one.
    fn items(&self) -> Result<ItemAccess<'de>> {
        self.require(!self.json.is_set() || self.json.kind() == Kind::Array, "an array")?;
        Ok(ItemAccess { rest: self.json.items(), count: 0 })
    }

    /// Gives the variant's index, and the key that chose it if the enum has one.
    fn choose(&self, name: &'static str, variants: &[&str]) -> Result<(u32, Option<&'static str>)> {
        let Some((what, key)) = substring::split_once(name, ", by ") else {
            return Ok((self.find_variant(name, variants)?, None));
        };
        self.require(self.is_object(), what)?;
        let index = Deserializer::new(self.json.get(key)).find_variant(what, variants);
        Ok((index.map_err(|fault| fault.at_key(key))?, Some(key)))
    }

    pub fn find_variant(&self, what: &str, variants: &[&str]) -> Result<u32> {
        if let Some(index) = variants.iter().position(|variant| self.matches(variant)) {
            return Ok(index as u32);
        }
        let words: Vec<_> = variants.iter().copied().filter(|name| !name.starts_with(['<', '{'])).collect();
        let choices = format!("one of {}", words.join(", "));
        Err(match self.json.kind() {
            _ if words.is_empty() => Fault::expected(what, self.json),
            Kind::String => Fault::new(format!("must be {choices}, not {}", clipped(self.json.raw(), 24))),
            _ => Fault::expected(&choices, self.json),
        })
    }

    fn matches(&self, variant: &str) -> bool {
        match variant {
            "<any>" => true,
            "<unset>" => !self.json.is_set(),
            "<boolean>" => self.json.kind() == Kind::Boolean,
            "<string>" => self.json.kind() == Kind::String,
            "<array>" => self.json.kind() == Kind::Array,
            "<object>" => self.is_object(),
            _ => match variant.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) {
                Some(key) => self.json.get(key).kind() != Kind::Absent,
                None => self.json.is(variant),
            },
        }
    }
}

impl<'de> de::Deserializer<'de> for &Deserializer<'_, 'de> {
    type Error = Fault;

    /// Gives the value's JSON text, which is empty for a missing key.
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.json.raw())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.require(!self.json.is_set() || self.json.kind() == Kind::Boolean, "true or false")?;
        visitor.visit_bool(self.json.is_true())
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let count = self.json.count();
        self.require(count.is_some(), "a whole number, 0 or more")?;
        visitor.visit_u64(count.unwrap_or_default())
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.require(self.json.kind() == Kind::String, "a string")?;
        visitor.visit_string(self.json.text().into_owned())
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.json.is_set() { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.items()?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.require(!self.json.is_set() || self.is_object(), "an object")?;
        visitor.visit_map(MemberAccess { rest: self.json.members(), current: Default::default() })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let keys = Keys::new(self, fields);
        keys.check_struct(name)?;
        visitor.visit_seq(&keys).map_err(|fault| keys.in_current_field(fault))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let (index, key) = self.choose(name, variants)?;
        // It is in range. Saying so lets the compiler drop serde's code for an index that is not.
        let index = index.min(variants.len().saturating_sub(1) as u32);
        visitor.visit_enum(Variant { index, value: &Keys::new(self, key.as_slice()).rest() })
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct ItemAccess<'de> {
    rest: Items<'de>,
    /// Of the items that were read.
    count: usize,
}

impl<'de> SeqAccess<'de> for ItemAccess<'de> {
    type Error = Fault;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        let Some(item) = self.rest.next() else { return Ok(None) };
        let item = seed.deserialize(&Deserializer::new(item)).map_err(|fault| fault.at_index(self.count))?;
        self.count += 1;
        Ok(Some(item))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.clone().count())
    }
}

impl<'de> SeqAccess<'de> for &Keys<'_, 'de> {
    type Error = Fault;

    /// Never gives `None`. Inlined, that lets the compiler drop serde's code for a struct that ends early.
    #[inline(always)]
    fn next_element<T: de::Deserialize<'de>>(&mut self) -> Result<Option<T>> {
        read_field(self, std::marker::PhantomData).map(Some)
    }

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        read_field(self, seed).map(Some)
    }
}

fn read_field<'de, T: DeserializeSeed<'de>>(keys: &Keys<'_, 'de>, seed: T) -> Result<T::Value> {
    seed.deserialize(&keys.next_field())
}

struct MemberAccess<'de> {
    rest: Members<'de>,
    current: (Json<'de>, Json<'de>),
}

impl<'de> MapAccess<'de> for MemberAccess<'de> {
    type Error = Fault;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        let Some(member) = self.rest.next() else { return Ok(None) };
        self.current = member;
        seed.deserialize(StrDeserializer::new(&member.0.text())).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value> {
        let (key, value) = self.current;
        seed.deserialize(&Deserializer::new(value)).map_err(|fault| fault.at_key(&key.text()))
    }
}

/// A variant's contents are read from the very value that chose it.
struct Variant<'k, 'de> {
    index: u32,
    value: &'k Deserializer<'k, 'de>,
}

impl<'de> EnumAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self)> {
        Ok((seed.deserialize(U32Deserializer::new(self.index))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_, 'de> {
    type Error = Fault;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value> {
        seed.deserialize(self.value)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        de::Deserializer::deserialize_seq(self.value, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        de::Deserializer::deserialize_struct(self.value, "", fields, visitor)
    }
}

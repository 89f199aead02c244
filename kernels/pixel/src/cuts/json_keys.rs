//! What a `serde_json::Value` forgets about its text: repeated keys, and the line of each key.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// Refuses an object that has a key twice, where a `Value` would keep only the last.
pub fn refuse_repeats(text: &str) -> serde_json::Result<()> {
    walk(text, None)
}

/// The line of a key like `pairs[2].z`, in valid JSON with no repeated keys.
pub fn line_of(key: &str, text: &str) -> Option<usize> {
    // `serde_json` tells its position only in an error, so the walk fails on reaching the key.
    walk(text, Some(key)).err().map(|error| error.line())
}

fn walk(text: &str, stop_at: Option<&str>) -> serde_json::Result<()> {
    Walk { key: String::new(), stop_at }.deserialize(&mut serde_json::Deserializer::from_str(text))
}

/// Visits one value, and all that it holds.
struct Walk<'a> {
    /// The full key of this value.
    key: String,
    stop_at: Option<&'a str>,
}

impl<'de> DeserializeSeed<'de> for Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.stop_at == Some(&self.key) {
            return Err(Error::custom("the key is here"));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut seen = HashSet::new();
        while let Some(name) = object.next_key::<String>()? {
            let key = if self.key.is_empty() { name } else { format!("{}.{name}", self.key) };
            if !seen.insert(key.clone()) {
                return Err(Error::custom(format!("`{key}` appears a second time")));
            }
            object.next_value_seed(Walk { key, ..self })?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let item = |index: usize| Walk { key: format!("{}[{index}]", self.key), ..self };
        let mut index = 0;
        while list.next_element_seed(item(index))?.is_some() {
            index += 1;
        }
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}

//! A `transformText` hook that removes one letter. It is slow, may hold all its text back, and may throw.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::{Poll, Waker};

use agentfold::internals::js::OnValue;
use serde_json::{Value, json};

use super::thrown;
use crate::sim::Returned;
use crate::stage::Stage;
use crate::tally::Seen;

/// What the core has written to one stream. `None` closes it.
#[derive(Default)]
struct Input {
    texts: RefCell<VecDeque<Option<String>>>,
    reader: RefCell<Option<Waker>>,
}

impl Input {
    fn write(&self, text: Option<&str>) {
        self.texts.borrow_mut().push_back(text.map(str::to_owned));
        self.reader.take().into_iter().for_each(Waker::wake);
    }

    async fn read(&self) -> Option<String> {
        poll_fn(|task| {
            self.reader.replace(Some(task.waker().clone()));
            self.texts.borrow_mut().pop_front().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

pub fn transform(stage: &Rc<Stage>, secret: char) -> Value {
    let inputs = Rc::new(RefCell::new(BTreeMap::<u64, Rc<Input>>::new()));
    let (own_stage, opened) = (stage.clone(), inputs.clone());
    let open = stage.world.sender(move |opening, send| {
        let input = Rc::<Input>::default();
        opened.borrow_mut().insert(opening["stream"].as_u64().unwrap(), input.clone());
        pass_on(own_stage.clone(), secret, input, send)
    });
    let write = stage.world.hook(move |write| {
        inputs.borrow()[&write["stream"].as_u64().unwrap()].write(write["text"].as_str());
        Value::Null
    });
    json!({ "$open": open, "$write": write })
}

async fn pass_on(stage: Rc<Stage>, secret: char, input: Rc<Input>, send: OnValue) -> Returned {
    let holds_back = stage.chance(30);
    let mut held = String::new();
    while let Some(text) = input.read().await {
        stage.world.sleep(stage.roll(0..=2)).await;
        if stage.happens(stage.weather.functions / 6, Seen::TransformThrows) {
            return Err(thrown("it broke"));
        }
        stage.count_if(text.contains(secret), Seen::TextRemoved);
        held.push_str(&text.replace(secret, ""));
        if !holds_back {
            send(std::mem::take(&mut held).as_bytes());
        }
    }
    send(held.as_bytes());
    Ok(Value::Null)
}

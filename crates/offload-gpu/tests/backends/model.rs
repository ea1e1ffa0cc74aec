//! The state of a fake driver with two devices. Each thread has its own.
//!
//! It runs queued work only when it is waited for, so a missing wait gives a wrong result, and it
//! notes every breach of the real drivers' contracts.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use offload_sys::Api;

thread_local! {
    static MODEL: RefCell<Model> = RefCell::default();
}

pub(crate) fn with<T>(change: impl FnOnce(&mut Model) -> T) -> T {
    MODEL.with_borrow_mut(change)
}

#[derive(Default)]
pub(crate) struct Model {
    pub(crate) is_hip: bool,
    /// The device whose context is current.
    pub(crate) current: Option<usize>,
    pub(crate) retained: [u32; 2],
    /// The calls so far.
    pub(crate) calls: Vec<&'static str>,
    /// Which call is to fail, and how.
    pub(crate) failure: Option<(Trigger, i32)>,
    pub(crate) breaches: Vec<String>,
    /// By handle, with the device of each.
    pub(crate) objects: HashMap<usize, (usize, Object)>,
    /// By stream. They outlive their handles, as work does.
    pub(crate) streams: Vec<Stream>,
    /// The nodes of each graph and instance, by handle.
    pub(crate) graphs: HashMap<usize, Vec<Node>>,
    handles: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    Named(&'static str),
    Numbered(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Object {
    Memory(Layout),
    Stream(usize),
    Graph,
    /// A stream and how much of its work comes before the event.
    Event(Option<(usize, usize)>),
    /// Where the code was, and what.
    Module(*const u8, Vec<u8>),
}

#[derive(Default)]
pub(crate) struct Stream {
    pub(crate) work: Vec<Option<Work>>,
    pub(crate) done: usize,
}

pub(crate) type Node = Rc<dyn Fn()>;
pub(crate) type Work = Box<dyn FnOnce(&mut Model)>;

impl Model {
    pub(crate) fn new(api: Api) -> Self {
        let is_hip = api == Api::Hip;
        Self { is_hip, current: is_hip.then_some(0), ..Self::default() }
    }

    pub(crate) fn breach(&mut self, what: &str) -> i32 {
        self.breaches.push(format!("{}: {what}", self.calls.last().unwrap()));
        400
    }

    /// Adds an object to the current device. Memory has its own address as its handle.
    pub(crate) fn create(&mut self, object: Object) -> Result<usize, i32> {
        let device = self.current.ok_or_else(|| self.breach("no context is current"))?;
        self.handles += 1;
        let handle = match object {
            // SAFETY: `allocate` refuses a size of 0. The bytes that it sets are the allocation's.
            Object::Memory(layout) => unsafe {
                let memory = alloc::alloc(layout);
                memory.write_bytes(0xa5, layout.size());
                memory.expose_provenance()
            },
            _ => self.handles,
        };
        self.objects.insert(handle, (device, object));
        Ok(handle)
    }

    pub(crate) fn get(&mut self, handle: usize) -> Result<Object, i32> {
        match self.objects.get(&handle) {
            Some((device, object)) if Some(*device) == self.current => Ok(object.clone()),
            Some(_) => Err(self.breach("another device is current")),
            None => Err(self.breach("the handle is stale")),
        }
    }

    /// The start of the allocation that `address` is in, if it is in one.
    pub(crate) fn base(&self, address: usize) -> usize {
        let holds = |(&start, (_, object)): (&usize, &(usize, Object))| match object {
            Object::Memory(layout) => {
                (start..start + layout.size()).contains(&address).then_some(start)
            }
            _ => None,
        };
        self.objects.iter().find_map(holds).unwrap_or(address)
    }

    pub(crate) fn destroy(&mut self, handle: usize) -> Result<(), i32> {
        match self.get(handle)? {
            // SAFETY: `create` allocated it with this layout.
            Object::Memory(layout) => unsafe { alloc::dealloc(handle as *mut u8, layout) },
            // SAFETY: the backend must keep the code until now, which is what this checks.
            Object::Module(at, code) if unsafe { *at.cast::<[u8; 4]>() } != code[..4] => {
                return Err(self.breach("the code was freed before its module"));
            }
            _ => {}
        }
        self.objects.remove(&handle);
        Ok(())
    }

    pub(crate) fn stream(&mut self, handle: usize) -> Result<usize, i32> {
        match self.get(handle)? {
            Object::Stream(stream) => Ok(stream),
            _ => Err(self.breach("not a stream")),
        }
    }

    pub(crate) fn event(&mut self, handle: usize) -> Result<(usize, usize), i32> {
        match self.get(handle)? {
            Object::Event(Some(place)) => Ok(place),
            _ => Err(self.breach("not a recorded event")),
        }
    }

    /// Queues work that runs only if each of `memory` is still allocated by then.
    pub(crate) fn enqueue(
        &mut self,
        stream: usize,
        memory: Vec<usize>,
        work: impl FnOnce(&mut Model) + 'static,
    ) -> Result<(), i32> {
        let stream = self.stream(stream)?;
        self.streams[stream].work.push(Some(Box::new(move |model| {
            if memory.iter().all(|&memory| model.get(memory).is_ok()) {
                work(model);
            }
        })));
        Ok(())
    }

    /// Runs the first `count` pieces of a stream's work.
    pub(crate) fn run(&mut self, stream: usize, count: usize) {
        while self.streams[stream].done < count {
            let Stream { work, done } = &mut self.streams[stream];
            let next = work[*done].take().unwrap();
            *done += 1;
            next(self);
        }
    }

    pub(crate) fn count(&self, call: &str) -> usize {
        self.calls.iter().filter(|made| **made == call).count()
    }

    /// Panics if a contract was broken or anything is left.
    pub(crate) fn assert_clean(&self) {
        assert_eq!(self.breaches, [""; 0]);
        assert!(self.objects.is_empty(), "leaked: {:?}", self.objects);
        assert_eq!(self.retained, [0, 0]);
        assert!(self.streams.iter().all(|stream| stream.done == stream.work.len()));
    }
}

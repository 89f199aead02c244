//! The modules that an event goes through.

use std::any::Any;
use std::fmt;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;

use vicugna_runtime::{Backend, Device, Error, panic_message};

use crate::inputs::Store;
use crate::step::{AnyWork, Work};
use crate::{Boxed, Cause, Failure, Host, Inputs, Place, Product, Step, place_of};

/// Stands for the product of a module, in every event.
pub struct Token<P> {
    pub(crate) graph: u64,
    pub(crate) module: usize,
    product: PhantomData<fn() -> P>,
}

impl<P> Clone for Token<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Token<P> {}

impl<P> fmt::Debug for Token<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the product of module {}", self.module)
    }
}

/// An event in flight.
struct Flight {
    number: u64,
    store: Store,
    works: Vec<(Place, Arc<dyn AnyWork>)>,
}

impl Flight {
    fn work_on<B: Backend>(&mut self, device: &Device<B>) -> Result<Arc<Work<B>>, Error> {
        let known = self.works.iter().find(|(place, _)| *place == place_of(device));
        let known = known.map(|(_, work)| work.clone() as Arc<dyn Any + Send + Sync>);
        if let Some(work) = known.and_then(|work| work.downcast().ok()) {
            return Ok(work);
        }
        let work = Arc::new(Work::new(self.number, device)?);
        self.works.push((place_of(device), work.clone()));
        Ok(work)
    }
}

trait AnyModule: Send + Sync {
    fn run<'a>(
        &'a self,
        name: &'a Arc<str>,
        flight: &'a mut Flight,
    ) -> Boxed<'a, Result<(), Cause>>;
}

struct Module<B: Backend, I, F> {
    device: Device<B>,
    inputs: I,
    produce: F,
}

impl<B, I, F, W, P> AnyModule for Module<B, I, F>
where
    B: Backend,
    I: Inputs<B>,
    F: Fn(Step<B>, I::Values) -> W + Send + Sync,
    W: Future<Output = Result<P, Cause>> + Send,
    P: Product,
{
    fn run<'a>(
        &'a self,
        name: &'a Arc<str>,
        flight: &'a mut Flight,
    ) -> Boxed<'a, Result<(), Cause>> {
        Box::pin(async move {
            let work = flight.work_on(&self.device)?;
            let inputs = self.inputs.get(&mut flight.store, &work.queue).await?;
            let product =
                (self.produce)(Step { module: name.clone(), work: work.clone() }, inputs).await?;
            flight.store.products.push(vec![(place_of(&self.device), Arc::new(product))]);
            work.end(name);
            Ok(())
        })
    }
}

/// Modules, which run for each event in the order in which they were added.
pub struct Graph {
    id: u64,
    modules: Vec<(Arc<str>, Box<dyn AnyModule>)>,
}

impl Graph {
    /// One with no modules.
    pub fn new() -> Self {
        static GRAPHS: AtomicU64 = AtomicU64::new(0);
        Self { id: GRAPHS.fetch_add(1, Ordering::Relaxed), modules: Vec::new() }
    }

    /// Adds a module that runs on `device`. `produce` is called for many events at once, with its
    /// `inputs` on that device. It enqueues its work, and need not wait for it.
    pub fn add<B, I, W, P>(
        &mut self,
        name: &str,
        device: &Device<B>,
        inputs: I,
        produce: impl Fn(Step<B>, I::Values) -> W + Send + Sync + 'static,
    ) -> Token<P>
    where
        B: Backend,
        I: Inputs<B>,
        W: Future<Output = Result<P, Cause>> + Send,
        P: Product,
    {
        self.modules
            .push((name.into(), Box::new(Module { device: device.clone(), inputs, produce })));
        Token { graph: self.id, module: self.modules.len() - 1, product: PhantomData }
    }

    /// Gives the graph a name, and says which product is an event's result.
    pub fn finish<R>(self, name: &str, result: Token<Host<R>>) -> Route<R> {
        Route { name: name.into(), graph: self, result }
    }
}

impl Default for Graph {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.modules.iter().map(|(name, _)| name)).finish()
    }
}

/// One way to process an event into an `R`.
#[derive(Debug)]
pub struct Route<R> {
    pub(crate) name: Arc<str>,
    graph: Graph,
    result: Token<Host<R>>,
}

impl<R: Clone + Send + Sync + 'static> Route<R> {
    /// Ends when no device has work of this event left.
    pub(crate) async fn process(&self, number: u64) -> Result<R, Failure> {
        // Users' code also runs outside their modules, where products are dropped or cloned.
        caught(pin!(self.run_modules(number))).await.unwrap_or_else(|cause| {
            Err(Failure { event: number, module: self.name.to_string(), cause })
        })
    }

    async fn run_modules(&self, number: u64) -> Result<R, Failure> {
        let store = Store { graph: self.graph.id, products: Vec::new() };
        let (mut flight, mut failures) = (Flight { number, store, works: Vec::new() }, Vec::new());
        let failure =
            |module: &str, cause| Failure { event: number, module: module.to_owned(), cause };
        let mut current = &self.name;
        for (name, module) in &self.graph.modules {
            current = name;
            let outcome = caught(module.run(name, &mut flight).as_mut()).await;
            if let Err(cause) = outcome.flatten() {
                failures
                    .push(cause.downcast().map_or_else(|cause| failure(name, cause), |own| *own));
                break;
            }
        }
        for (_, work) in &flight.works {
            failures.extend(work.settle(current).await.err());
        }

        // Later failures follow from the first.
        let order = |failure: &Failure| {
            self.graph.modules.iter().position(|(name, _)| **name == failure.module)
        };
        if let Some(first) = failures.into_iter().min_by_key(order) {
            return Err(first);
        }
        let result = flight.store.original(self.result).map_err(|cause| failure(current, cause))?;
        drop(flight);
        Ok(Arc::unwrap_or_clone(result).0)
    }
}

/// Turns a panic into an error.
async fn caught<F: Future + ?Sized>(mut work: Pin<&mut F>) -> Result<F::Output, Cause> {
    poll_fn(|context| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
        Ok(poll) => poll.map(Ok),
        Err(payload) => {
            Poll::Ready(Err(format!("it panicked: {}", panic_message(&*payload)).into()))
        }
    })
    .await
}

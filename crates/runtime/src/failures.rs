//! Who is told of a failure on a queue that several threads use.
//!
//! A thread's wait reports its own work's failure. It also reports another thread's, unless both
//! submit to the queue and the other waits for it too. So threads that share a queue keep their
//! errors apart, and a thread that waits for the work of others still learns how that went.

use std::sync::{Arc, Weak};

use crate::Error;

/// A thread that submits work or waits for it.
#[derive(Clone, Default)]
pub(crate) struct Caller(Weak<()>);

impl Caller {
    pub fn current() -> Self {
        thread_local! {
            static ALIVE: Arc<()> = Arc::new(());
        }
        Self(ALIVE.try_with(Arc::downgrade).unwrap_or_default())
    }

    fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    fn is(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

/// Whose failures a wait reports.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Whose {
    /// The caller's alone, for a call on a blocking queue.
    Own,
    /// Also those that no other thread is going to ask for.
    Unclaimed,
    /// All, for a future, which belongs to no thread.
    All,
}

struct Failure {
    ticket: u64,
    error: Error,
    /// A thread other than its submitter has been told.
    is_shown: bool,
    /// A wait on the whole device has reported it.
    is_announced: bool,
}

struct User {
    caller: Caller,
    submits: bool,
    waits: bool,
    /// The first failure of its work that it has not been told of.
    failure: Option<Failure>,
}

/// The failures of one queue that are still to be reported.
pub(crate) struct Failures {
    users: Vec<User>,
    /// Every call waits, as on a blocking queue.
    all_wait: bool,
}

impl Failures {
    pub fn new(all_wait: bool) -> Self {
        Self { users: Vec::new(), all_wait }
    }

    fn user(&mut self, caller: &Caller) -> &mut User {
        let known = self.users.iter().position(|user| user.caller.is(caller));
        let index = known.unwrap_or_else(|| {
            self.users.retain(|user| user.caller.is_alive() || user.unseen().is_some());
            let caller = caller.clone();
            self.users.push(User { caller, submits: false, waits: self.all_wait, failure: None });
            self.users.len() - 1
        });
        &mut self.users[index]
    }

    pub fn note_work(&mut self, submitter: &Caller) {
        self.user(submitter).submits = true;
    }

    pub fn add(&mut self, submitter: &Caller, ticket: u64, error: Error) {
        let user = self.user(submitter);
        if user.unseen().is_none() {
            user.failure = Some(Failure { ticket, error, is_shown: false, is_announced: false });
        }
    }

    /// Forgets all users, for the queue's next owner. It refuses while a failure is unreported.
    pub fn try_reset(&mut self) -> bool {
        let is_clean = self.users.iter().all(|user| user.unseen().is_none());
        if is_clean {
            self.users.clear();
        }
        is_clean
    }

    /// Takes the failure that the caller's wait for `ticket` reports.
    pub fn take(&mut self, ticket: u64, whose: Whose) -> Option<Error> {
        let mut shares_queue = false;
        if whose != Whose::All {
            let waiter = self.user(&Caller::current());
            waiter.waits = true;
            shares_queue = waiter.submits;
            let own = waiter.failure.take_if(|failure| failure.ticket <= ticket);
            if own.is_some() || whose == Whose::Own {
                return own.map(|failure| failure.error);
            }
        }
        let is_claimed = |user: &User| shares_queue && user.waits && user.caller.is_alive();
        let due = |user: &User| user.unseen().map(|it| it.ticket).filter(|at| *at <= ticket);
        let others = self.users.iter_mut().filter(|user| !is_claimed(user) && due(user).is_some());
        let submitter = others.min_by_key(|user| due(user))?;
        if whose == Whose::All {
            return submitter.failure.take().map(|failure| failure.error);
        }
        // The submitter's own wait must not pass for a success.
        let failure = submitter.failure.as_mut()?;
        failure.is_shown = true;
        Some(failure.error.clone())
    }

    /// The first failure up to `ticket`, once, for a wait on the whole device. It stays for the
    /// queue's own wait.
    pub fn announce(&mut self, ticket: u64) -> Option<Error> {
        let all = self.users.iter_mut().filter_map(|user| user.failure.as_mut());
        let new = all.filter(|it| it.ticket <= ticket && !it.is_announced && !it.is_shown);
        let first = new.min_by_key(|failure| failure.ticket)?;
        first.is_announced = true;
        Some(first.error.clone())
    }
}

impl User {
    /// Its failure, if no wait on the queue has reported that.
    fn unseen(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| !failure.is_shown)
    }
}

//! Short ways to run a little device code. Inputs go through buffers, so that nothing is folded.

/// Applies a device function to each input on the device, and gives the results as a `Vec`.
macro_rules! mapped {
    ($queue:expr, $function:path: $input:ty => $output:ty, $inputs:expr) => {{
        #[kernel]
        fn map<A: Acc>(acc: &A, inputs: View<$input>, mut outputs: ViewMut<$output>) {
            for i in acc.elements(inputs.len()) {
                outputs[i] = $function(inputs[i]);
            }
        }
        let inputs = $queue.upload::<$input>(&$inputs)?;
        let mut outputs = vicugna::Buffer::zeroed($queue.device(), inputs.len())?;
        $queue.enqueue(WorkDiv::covering(inputs.len()), map::task(&inputs, &mut outputs))?;
        $queue.download(&outputs)?
    }};
}

/// Checks that a device function gives on the device what it gives on the host.
macro_rules! as_on_host {
    ($queue:expr, $function:path: $input:ty => $output:ty, $inputs:expr) => {{
        let inputs: Vec<$input> = $inputs.into_iter().collect();
        let found = mapped!($queue, $function: $input => $output, inputs);
        crate::case::same(found, inputs.into_iter().map($function))
    }};
}

/// The value on the device of an expression in one input.
macro_rules! computed {
    ($queue:expr, $x:ident: $input:ty = $value:expr => $output:ty: $body:expr) => {{
        #[device]
        fn function($x: $input) -> $output {
            $body
        }
        mapped!($queue, function: $input => $output, [$value])[0]
    }};
}

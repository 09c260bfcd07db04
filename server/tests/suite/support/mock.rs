use axum::Router;
use tokio::{net::TcpListener, runtime::Runtime};

/// A stand-in for an outside system, on loopback until it is dropped.
pub struct Mock {
    pub address: String,
    _runtime: Runtime,
}

impl Mock {
    pub fn serve(router: Router) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { address, _runtime: runtime }
    }
}

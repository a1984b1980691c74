mod actions;
mod connection;
mod corrections;
mod mock;
mod official;
mod streams;
mod tls;

use std::sync::Arc;

use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::rustls::{ServerConfig, crypto};
use toolroute::Outcome::{Completed, Rejected};
use toolroute::client::Client;
use toolroute::report::Fault;

use super::mock::Mock;

fn certificate() -> rcgen::CertifiedKey<rcgen::KeyPair> {
    rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap()
}

#[tokio::test]
async fn only_a_trusted_certificate_gets_the_credential() {
    let (mock, ours) = (Mock::modern().await, certificate());
    let key = PrivatePkcs8KeyDer::from(ours.signing_key.serialize_der());
    #[allow(deprecated)]
    let config = ServerConfig::builder_with_provider(Arc::new(crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![ours.cert.der().clone()], key.into())
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/mcp", listener.local_addr().unwrap());
    let (acceptor, behind) = (TlsAcceptor::from(Arc::new(config)), mock.address);
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let accepting = acceptor.accept(socket);
            tokio::spawn(async move {
                let (mut secure, mut plain) = (accepting.await?, TcpStream::connect(behind).await?);
                tokio::io::copy_bidirectional(&mut secure, &mut plain).await
            });
        }
    });
    let trusting = |pem: String| {
        Client::builder(&url)
            .bearer("s3cret")
            .root_certificates(pem)
            .build()
            .unwrap()
    };

    let report = trusting(certificate().cert.pem())
        .call("post", ())
        .await
        .unwrap();
    assert_eq!(
        (report.outcome(), report.fault()),
        (Rejected, Some(Fault::Tls)),
        "{report:?}"
    );
    assert!(mock.all().is_empty());

    assert_eq!(
        trusting(ours.cert.pem())
            .call("post", ())
            .await
            .unwrap()
            .outcome(),
        Completed
    );
    assert!(crypto::CryptoProvider::get_default().is_none());
}

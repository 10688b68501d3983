package dev.semel.cli.check;

import dev.semel.cli.shell.UsageException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose which certificates to trust, which are the same as curl's. */
final class TrustFlags {
    @Option(names = "--cacert", paramLabel = "FILE", description = "Trust these certificates, in PEM, and no others.")
    @Nullable
    String certificates;

    @Option(
            names = {"-k", "--insecure"},
            description = "Accept any certificate.")
    boolean insecure;

    /** Returns empty if the JVM's default trust applies. */
    Optional<SSLContext> context() {
        try {
            if (insecure) {
                return Optional.of(trusting(new AnyCertificate()));
            }
            return certificates == null ? Optional.empty() : Optional.of(trusting(read(certificates)));
        } catch (IOException | GeneralSecurityException e) {
            throw new UsageException("--cacert: Could not read certificates in PEM: " + e.getMessage());
        }
    }

    private static SSLContext trusting(TrustManager... managers) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, managers, null);
        return context;
    }

    private static TrustManager[] read(String file) throws IOException, GeneralSecurityException {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream in = new FileInputStream(file)) {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                trusted.setCertificateEntry("certificate-" + trusted.size(), certificate);
            }
        }
        if (trusted.size() == 0) {
            throw new IOException("the file has none");
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(trusted);
        return factory.getTrustManagers();
    }

    /** Extends the extended class, because the JDK adds its own check of the host name to a plain trust manager. */
    private static final class AnyCertificate extends X509ExtendedTrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}

package dev.semel.gateway.internal.config;

import static dev.semel.gateway.internal.config.SettingChecks.require;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;

/** Reads certificates and keys. No error quotes a file or its name: a key may have been pasted where a name belongs. */
public final class PemFiles {
    private static final int MAX_BYTES = 4 * 1024 * 1024;

    private PemFiles() {}

    public static KeyStore trustStore(Path file) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : certificates(read("certificate", file))) {
                store.setCertificateEntry("trusted-" + store.size(), certificate);
            }
            return store;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("Every Java runtime must offer a key store", e);
        }
    }

    /** Checks that the key matches the certificate, because otherwise only the clients' handshakes would fail. */
    public static KeyManagerFactory keyManagers(Path certificateChain, Path privateKey) {
        PemKeyCertOptions pem = new PemKeyCertOptions()
                .setCertValue(Buffer.buffer(read("certificate", certificateChain)))
                .setKeyValue(Buffer.buffer(read("key", privateKey)));
        KeyManagerFactory factory;
        boolean paired;
        try {
            // It needs a Vert.x only to read files.
            factory = pem.getKeyManagerFactory(null);
            paired = isPair((X509KeyManager) factory.getKeyManagers()[0]);
        } catch (Exception e) {
            throw new IllegalArgumentException(
                    "Give a certificate and its RSA or EC private key, both in PEM form and with no passphrase");
        }
        require(
                paired,
                "The private key does not match the first certificate in the file. Give that certificate's key");
        return factory;
    }

    private static boolean isPair(X509KeyManager keys) throws GeneralSecurityException {
        String rsa = keys.chooseServerAlias("RSA", null, null);
        String alias = rsa == null ? keys.chooseServerAlias("EC", null, null) : rsa;
        PrivateKey key = keys.getPrivateKey(alias);
        Signature signature = Signature.getInstance(rsa == null ? "SHA256withECDSA" : "SHA256withRSA");
        signature.initSign(key);
        byte[] signed = signature.sign();
        signature.initVerify(keys.getCertificateChain(alias)[0].getPublicKey());
        return signature.verify(signed);
    }

    private static List<? extends Certificate> certificates(byte[] pem) {
        String advice = "The file must hold one or more certificates in PEM form, and nothing else";
        try {
            List<? extends Certificate> all = List.copyOf(
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem)));
            require(!all.isEmpty(), advice);
            return all;
        } catch (CertificateException e) {
            throw new IllegalArgumentException(advice);
        }
    }

    private static byte[] read(String what, Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            require(bytes.length <= MAX_BYTES, "The " + what + " file is larger than 4 MiB");
            return bytes;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException("The " + what + " file does not exist");
        } catch (IOException e) {
            throw new IllegalArgumentException("The " + what + " file cannot be read. Check its path and permissions");
        }
    }
}

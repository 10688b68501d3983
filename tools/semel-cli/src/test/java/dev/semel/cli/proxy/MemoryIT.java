package dev.semel.cli.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.semel.cli.Bank;
import dev.semel.cli.Jar;
import dev.semel.cli.Proxy;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway with a heap of 256 MiB is given several times that to carry. */
class MemoryIT {
    private static final byte[] MIB = new byte[1 << 20];
    private static final int UPLOADS = 200;
    private static final int UPLOAD_MIB = 9;
    private static final int DOWNLOAD_MIB = 1024;

    private final ExecutorService threads = Executors.newCachedThreadPool();

    @TempDir
    Path directory;

    @AfterEach
    void stopThreads() {
        threads.shutdownNow();
    }

    private Proxy smallProxy(URI upstream) {
        return new Proxy(new Jar(directory, "-Xmx256m"), upstream);
    }

    private static void stopUnharmed(Proxy proxy) {
        proxy.stop();
        assertThat(proxy.process().lines()).noneMatch(line -> line.contains("OutOf") || line.contains("ERROR"));
    }

    @Test
    void survives200SimultaneousKeyedUploadsOf9MiB() throws Exception {
        try (Bank bank = new Bank();
                Proxy proxy = smallProxy(bank.url())) {
            URI url = proxy.url();
            CountDownLatch begun = new CountDownLatch(UPLOADS);
            List<Future<String>> uploads = new ArrayList<>();
            for (int i = 0; i < UPLOADS; i++) {
                String key = "upload-" + i;
                uploads.add(threads.submit(() -> upload(url, key, begun)));
            }

            for (int i = 0; i < UPLOADS; i++) {
                String status = uploads.get(i).get();
                assertThat(status).isIn("201", "503");
                assertThat(bank.charges().get("upload-" + i)).isEqualTo(status.equals("201") ? 1 : null);
            }
            assertThat(bank.charges()).isNotEmpty();
            assertThat(upload(url, "afterwards", new CountDownLatch(1))).isEqualTo("201");
            stopUnharmed(proxy);
        }
    }

    /** Sends its body only once all have sent their heads, and reads meanwhile, since a refusal may come early. */
    private String upload(URI url, String key, CountDownLatch begun) throws IOException, InterruptedException {
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.setSoTimeout(Math.toIntExact(2 * Bank.TIMEOUT.toMillis()));
            OutputStream out = socket.getOutputStream();
            out.write("POST /files HTTP/1.1\r\nHost: test\r\nIdempotency-Key: %s\r\nContent-Length: %d\r\n\r\n"
                    .formatted(key, UPLOAD_MIB * MIB.length)
                    .getBytes(StandardCharsets.US_ASCII));
            begun.countDown();
            Future<Void> body = threads.submit(() -> {
                begun.await();
                return write(out, UPLOAD_MIB);
            });
            String status = new String(socket.getInputStream().readNBytes(12), StandardCharsets.US_ASCII);
            try {
                body.get();
            } catch (ExecutionException refusedAndClosed) {
                assertThat(status).endsWith("503");
            }
            return status.replace("HTTP/1.1 ", "");
        }
    }

    private static Void write(OutputStream out, int mebibytes) throws IOException {
        for (int i = 0; i < mebibytes; i++) {
            out.write(MIB);
        }
        return null;
    }

    @Test
    void streamsAnUnprotectedDownloadOf1GiB() throws IOException {
        long length = (long) DOWNLOAD_MIB * MIB.length;
        HttpServer files = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        files.createContext("/", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(200, length);
                write(exchange.getResponseBody(), DOWNLOAD_MIB);
            }
        });
        files.setExecutor(threads);
        files.start();
        try (Proxy proxy =
                smallProxy(URI.create("http://127.0.0.1:" + files.getAddress().getPort()))) {
            try (InputStream download = proxy.url().resolve("/big").toURL().openStream()) {
                assertThat(download.transferTo(OutputStream.nullOutputStream())).isEqualTo(length);
            }
            stopUnharmed(proxy);
        } finally {
            files.stop(0);
        }
    }
}

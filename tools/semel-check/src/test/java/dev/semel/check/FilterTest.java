package dev.semel.check;

import static dev.semel.check.Verdict.PASSED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.catalina.startup.Tomcat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FilterTest {
    private static final class Charges extends HttpServlet {
        private final AtomicInteger count = new AtomicInteger();

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.getWriter().print(count.get());
        }

        @Override
        protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
            response.setStatus(201);
            response.getWriter().print("receipt " + count.incrementAndGet());
        }
    }

    @Test
    void theServletFilterPasses(@TempDir Path directory) throws Exception {
        Tomcat tomcat = new Tomcat();
        try (Store store = MemoryStore.create();
                Semel semel = Semel.builder(store)
                        .storeTimeout(Duration.ofSeconds(30))
                        .build()) {
            tomcat.setBaseDir(directory.toString());
            tomcat.setPort(0);
            tomcat.getConnector().setProperty("address", "127.0.0.1");
            tomcat.addContext("", null)
                    .addServletContainerInitializer(
                            (classes, context) -> {
                                IdempotencyFilter.builder(semel).build().register(context);
                                context.addServlet("charges", new Charges()).addMapping("/charges", "/");
                            },
                            null);
            tomcat.start();
            URI url = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/charges");

            Report report = IdempotencyCheck.builder(url)
                    .header("Content-Type", "application/json")
                    .header("Authorization", Payments.ALICE)
                    .otherUserHeader("Authorization", Payments.BOB)
                    .body(Payments.BODY)
                    .effects(url)
                    .build()
                    .run();

            assertThat(report.findings())
                    .as("%s", report)
                    .extracting(Finding::verdict)
                    .containsOnly(PASSED);
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }
}

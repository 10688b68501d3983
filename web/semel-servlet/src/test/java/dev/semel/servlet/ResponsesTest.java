package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Doubt;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.internal.container.ServletResponses;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.Cookie;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResponsesTest extends InEachContainer {

    @Test
    void anErrorIsReplayedWithItsPage() {
        deploy((request, response) -> {
            if (request.getDispatcherType() == DispatcherType.ERROR) {
                response.setContentType("text/plain;charset=UTF-8");
                response.getWriter()
                        .print(request.getAttribute(RequestDispatcher.ERROR_MESSAGE) + " " + UUID.randomUUID());
            } else {
                response.setHeader("X-Own", "kept");
                response.getWriter().print("dropped");
                response.sendError(404, "no 張");
                response.getWriter().print("ignored");
            }
        });
        Reply first = assertReplayed(post("/pay"));
        assertThat(first.status()).isEqualTo(404);
        assertThat(first.text()).startsWith("no 張 ");
        assertThat(first.headers("X-Own")).containsExactly("kept");
        assertThat(post("/pay").send().headers(ServletResponses.ERROR_PAGE_HEADER))
                .isEmpty();
        assertThat(state()).contains("completed", "404");
    }

    @Test
    void anErrorWithTheContainersOwnPageIsReplayed() {
        deploy((request, response) -> response.sendError(402, "Card declined"));
        assertThat(assertReplayed(post("/pay")).text()).contains("Card declined");
    }

    @Test
    void anErrorsStatusKeepsItsMeaning() {
        deploy((request, response) -> response.sendError(Integer.parseInt(request.getQueryString())));
        assertThat(summaries(post("/?429"), post("/?503"), post("/?503")))
                .containsExactly("429", "503", "502 outcome-unknown");
    }

    @Test
    void aRedirectIsReplayedAndEndsTheResponse() {
        deploy((request, response) -> {
            response.sendRedirect("/receipts/張\r\nX-Own: injected");
            response.setStatus(200);
            response.getWriter().print("ignored");
        });
        Reply first = assertReplayed(post("/pay"));
        assertThat(first.status()).isEqualTo(302);
        assertThat(first.headers("Location")).containsExactly("/receipts/%E5%BC%B5%0D%0AX-Own: injected");
        assertThat(first.body()).isEmpty();
    }

    @Test
    void aForwardedResponseIsReplayed() {
        deploy((request, response) -> {
            if (request.getDispatcherType() == DispatcherType.FORWARD) {
                response.getWriter().print(request.getParameter("view") + " " + request.getParameter("a"));
            } else {
                request.getRequestDispatcher("/page?view=receipt").forward(request, response);
            }
        });
        assertThat(assertReplayed(post("/pay").with("Content-Type", FORM).body("a=1"))
                        .text())
                .isEqualTo("receipt 1");
    }

    @Test
    void anIncludeAddsItsBodyAndNoStatus() {
        deploy((request, response) -> {
            if (request.getDispatcherType() == DispatcherType.INCLUDE) {
                response.setStatus(418);
            } else {
                request.getRequestDispatcher("/part").include(request, response);
            }
            response.getWriter().print(request.getDispatcherType() + " ");
        });
        Reply first = assertReplayed(post("/pay"));
        assertThat(first.status() + " " + first.text()).isEqualTo("200 INCLUDE REQUEST ");
    }

    @Test
    void aWriterGivesTheBytesAndHeadersThatItWouldWithoutTheFilter() {
        deploy((request, response) -> {
            response.setLocale(Locale.CANADA_FRENCH);
            response.setContentType(request.getHeader("X-Type"));
            PrintWriter writer = response.getWriter();
            response.setCharacterEncoding("UTF-16");
            "é張😀".chars().forEach(writer::write);
        });
        for (String type : List.of("text/plain;charset=UTF-8", "text/plain;charset=Shift_JIS", "text/plain")) {
            Sender plain = request("POST", "/").with("X-Type", type);
            Reply expected = plain.send();
            runs.set(0);
            Reply first = assertReplayed(plain.key(type));
            assertThat(first.body()).as(type).startsWith(Arrays.copyOf(expected.body(), 2));
            assertThat(first.headers("Content-Type").get(0))
                    .isEqualToIgnoringCase(expected.headers("Content-Type").get(0));
            assertThat(first.headers("Content-Language")).containsExactly("fr-CA");
        }
        assertThat(request("POST", "/")
                        .with("X-Type", "text/plain;charset=UTF-8")
                        .key("text/plain;charset=UTF-8")
                        .send()
                        .text())
                .isEqualTo("é張😀");
    }

    @Test
    void whatWasResetIsNeitherSentNorStored() {
        deploy((request, response) -> {
            response.setHeader("X-Own", "first");
            response.getWriter().print("first");
            response.reset();
            response.getOutputStream().print("second");
        });
        Reply first = assertReplayed(post("/pay"));
        assertThat(first.text()).isEqualTo("second");
        assertThat(first.headers("X-Own")).isEmpty();
    }

    @Test
    void cookiesAndTheHeadersOfEarlierFiltersAreNotReplayed() {
        deploy((request, response) -> response.addCookie(new Cookie("session", "secret")));
        Reply first = post("/pay").send();
        Reply retry = post("/pay").send();
        assertThat(first.headers("Set-Cookie")).hasSize(1);
        assertThat(retry.headers("Set-Cookie")).isEmpty();
        assertThat(retry.headers("X-Trace")).hasSize(1).isNotEqualTo(first.headers("X-Trace"));
    }

    @Test
    void aHeaderThatHttpCannotCarryDoesNotSpoilTheRecord() {
        deploy((request, response) -> response.setHeader("X-Name", "張"));
        assertReplayed(post("/pay"));
    }

    @Test
    void aHandlerThatWritesMuchToAClientThatHasGoneIsStillRecorded() throws Exception {
        byte[] body = randomBytes(2_000_000);
        deploy((request, response) -> {
            release.await();
            response.getOutputStream().write(body);
            response.flushBuffer();
        });
        postAndHangUp("/pay");
        release.countDown();
        until(() -> !state().contains("running"));
        assertThat(post("/pay").send().body()).isEqualTo(body);
        assertThat(runs).hasValue(1);
    }

    @Test
    void aResponseWithNoRoomInMemoryReachesTheFirstCallerWhole() throws Exception {
        byte[] body = randomBytes(3_000_000);
        List<Path> before = spooledFiles();
        deploy(filter().bufferBudget(1 << 20), (request, response) -> {
            for (int at = 0; at < body.length; at += 1000) {
                response.getOutputStream().write(body, at, 1000);
            }
        });
        assertThat(post("/pay").send().body()).isEqualTo(body);
        assertThat(post("/pay").send().summary()).isEqualTo("410 response-not-stored");
        until(() -> before.containsAll(spooledFiles()));
    }

    @Test
    void aHandlerCanSayThatNothingHappened() {
        deploy((request, response) -> {
            protection(request).nothingHappened();
            if (runs.get() == 2) {
                throw new IllegalStateException("before the charge");
            }
            response.setStatus(400);
        });
        assertThat(summaries(post("/a"), post("/b"), post("/c"))).containsExactly("400", "500", "400");
    }

    @Test
    void aHandlerCanPutItsResponseInDoubtWhateverElseItSaid() {
        deploy((request, response) -> {
            protection(request).markInDoubt("the bank was silent");
            protection(request).nothingHappened();
            response.setStatus(202);
        });
        assertThat(summaries(post("/pay"), post("/pay"))).containsExactly("202", "502 outcome-unknown");
        assertThat(StoredResponse.operation(semel).build().inDoubt(null, 10).items())
                .singleElement()
                .satisfies(record -> assertThat(record.cause()).contains("the bank was silent"));
    }

    @Test
    void aRerunHasTheDownstreamKeyOfTheFirstRun() {
        List<String> seen = new CopyOnWriteArrayList<>();
        deploy(filter().defaults(Protection.leased().whenInDoubt(Doubt.rerun())), (request, response) -> {
            seen.add(protection(request).downstreamKey());
            response.setStatus(protection(request).isRerun() ? 201 : 504);
        });
        assertThat(summaries(post("/pay"), post("/pay"))).containsExactly("504", "201");
        request("POST", "/pay").key("other").send();
        assertThat(seen.get(1)).isEqualTo(seen.get(0)).isNotEqualTo(seen.get(2));
    }

    private static List<Path> spooledFiles() throws IOException {
        try (Stream<Path> files = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return files.filter(file -> file.getFileName().toString().startsWith("semel-response-"))
                    .toList();
        }
    }
}

package dev.semel.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.MemoryBudget;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.Part;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BodiesTest extends InEachContainer {
    private static final String NAME = "%E5%BC%B5";

    private static void describe(HttpServletRequest request, HttpServletResponse response) throws Exception {
        request.setCharacterEncoding(Objects.requireNonNullElse(request.getHeader("X-Charset"), "UTF-8"));
        response.setContentType("text/plain;charset=UTF-8");
        PrintWriter out = response.getWriter();
        new TreeMap<>(request.getParameterMap()).forEach((name, values) -> out.print(name + List.of(values)));
        if (request.getContentType().startsWith("multipart/")) {
            Part file = request.getPart("file");
            out.print(file.getSubmittedFileName() + ":"
                    + new String(file.getInputStream().readAllBytes(), UTF_8));
        }
    }

    static Sender multipart(Sender request, String boundary, Map<String, String> fields, String file) {
        StringBuilder body = new StringBuilder();
        String start = "--" + boundary + "\r\nContent-Disposition: form-data; name=";
        new TreeMap<>(fields)
                .forEach((name, value) -> body.append(start + "\"" + name + "\"\r\n\r\n" + value + "\r\n"));
        body.append(start + "\"file\"; filename=\"a.txt\"\r\n\r\n" + file + "\r\n--" + boundary + "--\r\n");
        return request.with("Content-Type", "multipart/form-data; boundary=" + boundary)
                .body(body.toString());
    }

    /** Declares the credential, so that the header which makes an earlier filter peek may differ between tries. */
    private IdempotencyFilter.Builder ignoringPeek() {
        return filter().rules(
                        HttpRules.builder().credentialHeaders("Authorization").build());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theHandlerSeesEveryFormValueAndAChangedOneIsNoticed(boolean peeked) {
        deploy(ignoringPeek(), BodiesTest::describe);
        Sender form = post("/pay?q=3&a=0").with("Content-Type", FORM);
        String fields = "name=" + NAME + "&a=1&a=2&empty=";

        assertThat(peek(peeked, form).body(fields).send().text()).isEqualTo("a[0, 1, 2]empty[]name[張]q[3]");
        for (boolean peekedAgain : List.of(false, true)) {
            Sender retry = peek(peekedAgain, form);
            assertThat(summaries(
                            retry.body(fields),
                            retry.body(fields.replace("a=2", "a=3")),
                            retry.body(fields.replace("a=1&a=2", "a=2&a=1")),
                            retry.body(fields.replace("%B5", "%B6"))))
                    .containsExactly("200 replayed", "422 key-reused", "422 key-reused", "422 key-reused");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theHandlerSeesEveryPartAndAChangedOneIsNoticed(boolean peeked) {
        deploy(ignoringPeek(), BodiesTest::describe);
        Sender upload = post("/upload/x?q=3");
        Map<String, String> fields = Map.of("name", "張");
        String file = "x".repeat(5000);

        assertThat(multipart(peek(peeked, upload), "one", fields, file).send().text())
                .isEqualTo("name[張]q[3]a.txt:" + file);
        Sender retry = peek(!peeked, upload);
        assertThat(summaries(
                        multipart(retry, "two", fields, file),
                        multipart(retry, "one", fields, file + "y"),
                        multipart(retry, "one", Map.of("name", "李"), file)))
                .containsExactly("200 replayed", "422 key-reused", "422 key-reused");
    }

    @Test
    void aFormWithNoCharsetIsDecodedAsItWouldBeWithoutTheFilter() {
        deploy(
                ignoringPeek(),
                (request, response) -> response.getOutputStream()
                        .write(request.getParameter("name").getBytes(UTF_8)));
        Sender form = request("POST", "/pay").with("Content-Type", FORM).body("name=%C3%A9" + NAME);
        assertThat(form.key("k").send().text()).isEqualTo(form.send().text());
        assertThat(form.key("k").with("X-Peek", "as it is").send().summary()).isEqualTo("200 replayed");
    }

    @Test
    void aFormCanBeReadAsTheBytesThatWereSent() {
        deploy((request, response) -> request.getInputStream().transferTo(response.getOutputStream()));
        String sent = "z=%7e+1&&a=100%&b";
        assertThat(post("/hook").with("Content-Type", FORM).body(sent).send().text())
                .isEqualTo(sent);
    }

    @Test
    void aFormThatTheContainerConsumedCanStillBeReadToItsLength() {
        deploy((request, response) ->
                response.getOutputStream().write(request.getInputStream().readNBytes(request.getContentLength())));
        assertThat(peek(true, post("/hook"))
                        .with("Content-Type", FORM)
                        .body("a=~")
                        .send()
                        .text())
                .isEqualTo("a=%7E");
    }

    @Test
    void aMultipartBodyCanBeReadAsAStreamByAnyServlet() {
        deploy((request, response) -> request.getInputStream().transferTo(response.getOutputStream()));
        for (String path : List.of("/stream", "/upload/stream")) {
            assertThat(multipart(request("POST", path).key(path), "b", Map.of(), "content")
                            .send()
                            .text())
                    .isEqualToIgnoringCase("--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\""
                            + "\r\n\r\ncontent\r\n--b--\r\n");
        }
    }

    @Test
    void theHandlerCanStillChooseTheCharset() {
        deploy((request, response) -> {
            describe(request, response);
            response.getWriter().print(request.getReader().readLine());
        });
        assertThat(post("/pay")
                        .with("Content-Type", FORM)
                        .with("X-Charset", "Shift_JIS")
                        .body("name=%92%A3")
                        .send()
                        .text())
                .isEqualTo("name[張]name=%92%A3");
    }

    @Test
    void theContainersLimitOnFilesStillApplies() {
        deploy(BodiesTest::describe);
        Reply refusal = multipart(post("/upload/x"), "b", Map.of(), "x".repeat(Container.MAX_FILE_BYTES + 1))
                .send();
        assertThat(refusal.summary()).isEqualTo("400 request-invalid");
        assertThat(runs).hasValue(0);
    }

    @Test
    void aBodyThatAnEarlierFilterConsumedIsNeverTakenForAnEmptyOne() {
        deploy((request, response) -> {});
        Sender drained = post("/pay").with("X-Drain", "yes");
        assertThat(summaries(
                        drained.json("{}"),
                        drained.with("Content-Type", FORM).body("a=1"),
                        drained.chunked(new byte[1])))
                .containsOnly("500");
        assertThat(runs).hasValue(0);
        assertThat(post("/pay").chunked(new byte[0]).send().summary()).isEqualTo("200");
    }

    @Test
    void aFormWithTooManyFieldsIsRefused() {
        deploy((request, response) -> {});
        assertThat(post("/pay")
                        .with("Content-Type", FORM)
                        .body("a&".repeat(10_001))
                        .send()
                        .summary())
                .isEqualTo("413 request-too-large");
    }

    @Test
    void largeUploadsBeyondTheBudgetAreRefusedUntilThereIsRoomWhileSmallOnesRun() {
        deploy(filter().bufferBudget(1 << 20), (request, response) -> {
            if (request.getRequestURI().equals("/held")) {
                release.await();
            }
        });
        CompletableFuture<Reply> held = post("/held").body(new byte[530_000]).sendAsync();
        until(() -> runs.get() == 1);
        Sender large = request("POST", "/pay").key("large").body(new byte[40_000]);
        Sender small = request("POST", "/pay").key("small").body(new byte[MemoryBudget.FILTER_FREE_BYTES]);
        assertThat(summaries(large, small)).containsExactly("503 overloaded", "200");

        release.countDown();
        held.join();
        until(() -> large.send().status() == 200);
    }

    private static Sender peek(boolean peeks, Sender request) {
        return peeks ? request.with("X-Peek", "UTF-8") : request;
    }
}

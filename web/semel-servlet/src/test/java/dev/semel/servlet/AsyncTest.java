package dev.semel.servlet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.servlet.internal.container.ServletRequests;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AsyncTest extends InEachContainer {
    private final CompletableFuture<AsyncContext> started = new CompletableFuture<>();

    @Test
    void aResponseIsRecordedWhenAnotherThreadCompletesIt() throws Exception {
        deploy((request, response) -> started.complete(request.startAsync()));
        CompletableFuture<Reply> first = post("/pay").sendAsync();
        HttpServletResponse response = (HttpServletResponse) started.get().getResponse();
        response.setStatus(201);
        response.getWriter().print("half, ");
        response.flushBuffer();
        assertThat(post("/pay").send().summary()).isEqualTo("409 in-progress");

        response.getWriter().print("whole");
        started.get().complete();
        assertThat(first.join().text()).isEqualTo("half, whole");
        Reply retry = post("/pay").send();
        assertThat(retry.summary()).isEqualTo("201 replayed");
        assertThat(retry.text()).isEqualTo("half, whole");
    }

    @Test
    void completingWithinTheDispatchTakesEffectWhenItReturns() {
        deploy((request, response) -> {
            request.startAsync(request, response);
            request.getAsyncContext().complete();
            response.getWriter().print("after");
        });
        assertThat(assertReplayed(post("/pay")).text()).isEqualTo("after");
    }

    @Test
    void aResponseIsFollowedThroughSeveralDispatches() {
        AtomicInteger dispatches = new AtomicInteger();
        deploy((request, response) -> {
            response.getWriter().print(request.getParameter("a") + dispatches.incrementAndGet());
            if (dispatches.get() < 3) {
                AsyncContext context = request.startAsync();
                context.start(context::dispatch);
            }
        });
        assertThat(assertReplayed(post("/pay").with("Content-Type", FORM).body("a=x"))
                        .text())
                .isEqualTo("x1x2x3");
    }

    @Test
    void aLaterDispatchCanForward() {
        deploy((request, response) -> {
            switch (request.getDispatcherType()) {
                case REQUEST -> request.startAsync().dispatch();
                case ASYNC ->
                    request.getServletContext().getRequestDispatcher("/view").forward(request, response);
                default -> response.getWriter().print("view");
            }
        });
        assertThat(assertReplayed(post("/pay")).text()).isEqualTo("view");
    }

    @Test
    void dispatchGoesWhereItWouldWithoutTheFilter() {
        deploy((request, response) -> {
            String path = ServletRequests.pathOf(request);
            int turn = Objects.requireNonNullElse((Integer) request.getAttribute("turn"), 0);
            request.setAttribute("turn", turn + 1);
            if (turn == 2) {
                response.getWriter().print(path + " " + List.of(request.getParameterValues("a")));
            } else if (turn == 1 && request.getParameter("wrapped") != null) {
                request.startAsync(request, response).dispatch();
            } else if (turn == 1) {
                request.startAsync().dispatch();
            } else if (path.equals("/for ward")) {
                request.getRequestDispatcher("/target").forward(request, response);
            } else {
                request.startAsync().dispatch("/target");
            }
        });
        Map.of(
                        "/shop/for%20ward?a=1", "/for ward [1]",
                        "/shop/for%20ward?a=2&wrapped", "/target [2]",
                        "/dispatch?a=3", "/dispatch [3]")
                .forEach((target, expected) -> {
                    Sender unprotected = request("POST", target);
                    assertThat(unprotected.send().text()).as("without a key").isEqualTo(expected);
                    assertThat(unprotected.key(target).send().text()).isEqualTo(expected);
                });
    }

    @Test
    void anErrorSentByALaterDispatchIsReplayedWithItsPage() {
        deploy((request, response) -> {
            switch (request.getDispatcherType()) {
                case REQUEST -> request.startAsync().dispatch();
                case ASYNC -> response.sendError(404);
                default -> response.getWriter().print("page " + UUID.randomUUID());
            }
        });
        assertThat(assertReplayed(post("/pay")).text()).startsWith("page ");
    }

    @Test
    void anExceptionInAnyDispatchPutsTheKeyInDoubt() {
        deploy((request, response) -> {
            if (request.getDispatcherType() == DispatcherType.REQUEST) {
                AsyncContext context = request.startAsync();
                if (request.getRequestURI().equals("/later")) {
                    context.dispatch();
                    return;
                }
            }
            throw new IllegalStateException("after the charge");
        });
        for (String when : List.of("now", "later")) {
            Sender request = request("POST", "/" + when).key(when);
            assertThat(summaries(request, request)).as(when).containsExactly("500", "502 outcome-unknown");
        }
    }

    @Test
    void aTimeOutPutsTheKeyInDoubt() {
        deploy((request, response) -> request.startAsync().setTimeout(50));
        assertThat(summaries(post("/pay"), post("/pay"))).containsExactly("500", "502 outcome-unknown");
    }

    @Test
    void theAnswerToATimeOutIsSentButCannotFreeTheKey() {
        deploy((request, response) -> {
            AsyncContext context = request.startAsync();
            context.setTimeout(50);
            context.addListener(new OnTimeOut(response));
        });
        Reply first = post("/pay").send();
        assertThat(first.status() + " " + first.text()).isEqualTo("408 too slow");
        assertThat(post("/pay").send().summary()).isEqualTo("502 outcome-unknown");
    }

    @Test
    void aClientThatHangsUpDoesNotStopTheRecording() throws Exception {
        deploy((request, response) -> started.complete(request.startAsync()));
        postAndHangUp("/pay");
        started.get().getResponse().getOutputStream().write(randomBytes(1_000_000));
        started.get().complete();
        until(() -> !state().contains("running"));
        assertThat(post("/pay").send().body()).isEqualTo(randomBytes(1_000_000));
    }

    @Test
    void nonBlockingReadsAndWritesWork() {
        deploy((request, response) -> new Echo(request.startAsync()).start());
        byte[] body = randomBytes(300_000);
        assertThat(assertReplayed(post("/pay").body(body)).body()).isEqualTo(body);
        assertThat(request("POST", "/pay").key("empty").send().summary()).isEqualTo("200");
    }

    private record OnTimeOut(HttpServletResponse response) implements AsyncListener {
        @Override
        public void onTimeout(AsyncEvent event) throws IOException {
            response.setStatus(408);
            response.getWriter().print("too slow");
            event.getAsyncContext().complete();
        }

        @Override
        public void onComplete(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}

        @Override
        public void onStartAsync(AsyncEvent event) {}
    }

    private static final class Echo implements ReadListener, WriteListener {
        private final AsyncContext context;
        private final ByteArrayOutputStream read = new ByteArrayOutputStream();

        Echo(AsyncContext context) {
            this.context = context;
        }

        void start() throws IOException {
            context.getRequest().getInputStream().setReadListener(this);
        }

        @Override
        public void onDataAvailable() throws IOException {
            ServletInputStream in = context.getRequest().getInputStream();
            byte[] buffer = new byte[1000];
            while (in.isReady() && !in.isFinished()) {
                read.write(buffer, 0, in.read(buffer));
            }
        }

        @Override
        public void onAllDataRead() throws IOException {
            context.getResponse().getOutputStream().setWriteListener(this);
        }

        @Override
        public void onWritePossible() throws IOException {
            read.writeTo(context.getResponse().getOutputStream());
            context.complete();
        }

        @Override
        public void onError(Throwable failure) {
            context.complete();
        }
    }
}

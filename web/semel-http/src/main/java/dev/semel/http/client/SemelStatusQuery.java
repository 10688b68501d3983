package dev.semel.http.client;

import java.net.http.HttpClient;

/**
 * Asks Semel's status route. Only "running" stops the client from sending, because the key makes a resend safe and a
 * resend does more: it fetches the body, triggers a resolver, and checks that the key's record belongs to this request.
 */
final class SemelStatusQuery implements StatusQuery {
    private final SemelRoutes routes;
    private final Transport transport;

    SemelStatusQuery(HttpClient http, String path) {
        this.routes = new SemelRoutes(path);
        this.transport = new Transport(http, SemelRoutes.MAX_REPLY_BYTES);
    }

    @Override
    public Answer ask(Question question) throws InterruptedException {
        if (question.key().isEmpty()) {
            return Answer.sendAgain();
        }
        Reply reply = transport
                .send(routes.status(question.request(), question.key().get()), question.timeout())
                .reply();
        boolean running =
                reply != null && reply.status() == 200 && reply.member("state").equals("running");
        return running ? Answer.askAgain() : Answer.sendAgain();
    }
}

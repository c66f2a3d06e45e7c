openapi: 3.0.3
info:
  title: Onceover
  version: "3"
  description: |
    A webhook inbox that stores each event once. Senders post to `/webhook`, programs pull events from `/stream`, operators
    use `/api/v1`, and scripts manage the collections through PocketBase's records API. Later releases may add fields to any answer.
servers:
  - url: http://127.0.0.1:8090
security:
  - token: []
tags:
  - {name: intake, description: What senders call.}
  - {name: stream, description: "Events by cursor, in the order in which they were stored."}
  - {name: operate, description: "What the pages show and do, for programs."}
  - {name: events, description: "Stored events, without their payloads. A reading token can list and view them."}
  - {name: sources, description: One URL for each sender.}
  - {name: destinations, description: Where events are forwarded.}
  - {name: wordings, description: The templates that write summaries.}
  - {name: expectations, description: "Which event must follow which, and how soon."}
  - {name: users, description: Colleagues who may read events.}

paths:
  /webhook:
    post:
      tags: [intake]
      operationId: sendEvent
      summary: Send an event, or a batch, to the source `default`
      description: >-
        A 200 means that the event is on disk. Sending it again with the same id is safe. Until the source has a secret
        or is `open`, it takes requests only from the same machine.
      security: [{}, {sourceSecret: []}, {sourceSecretInQuery: []}]
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string}, description: The id of an event whose body has none.}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewEvent"
                - {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/NewEvent"}}
            example: {event_id: evt_1, type: cart.updated, text: user added item to cart}
          "*/*":
            schema: {type: string, format: binary, description: "A form, JSON Lines, XML or multipart."}
      responses:
        "200": {description: Stored., content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}}}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/WrongSecret"}
        "404": {$ref: "#/components/responses/NoSource"}
        "408": {$ref: "#/components/responses/Stalled"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverRate"}
        "503": {$ref: "#/components/responses/NotStored"}
  /webhook/{slug}:
    post:
      tags: [intake]
      operationId: sendToSource
      summary: Send a request to a source, as its sender does
      description: |
        The source's preset decides the body, the signature and the id. Some presets also answer a handshake or take other
        methods, and a few give the answer that their sender needs in place of this one.
      security: [{}, {sourceSecret: []}, {sourceSecretInQuery: []}]
      parameters:
        - {name: slug, in: path, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json: {schema: {}}
          "*/*": {schema: {type: string, format: binary}}
      responses:
        2XX: {description: Stored., content: {application/json: {schema: {$ref: "#/components/schemas/Accepted"}}, "*/*": {}}}
        "400": {$ref: "#/components/responses/Unreadable"}
        "401": {$ref: "#/components/responses/WrongSecret"}
        "404": {$ref: "#/components/responses/NoSource"}
        "408": {$ref: "#/components/responses/Stalled"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverRate"}
        "503": {$ref: "#/components/responses/NotStored"}

  /stream:
    get:
      tags: [stream]
      operationId: readStream
      summary: Read the events after a cursor
      description: Deal with the events, save `next`, and ask again with it as `after`. After a 429 or a 503, ask again with the same cursor.
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/types"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/StreamPage"}}}}
        "410": {description: "The cursor is from before a restore, behind retention, or before an event that cannot be read.", content: {application/json: {schema: {$ref: "#/components/schemas/Gap"}}}}
        default: {$ref: "#/components/responses/Error"}
  /stream/original:
    get:
      tags: [stream]
      operationId: readOriginals
      summary: Read one source's requests as their sender made them
      description: This is what `onceover listen` reads. The source's secret is never in them.
      parameters:
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/since"
        - $ref: "#/components/parameters/source"
        - $ref: "#/components/parameters/types"
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/OriginalsPage"}}}}
        "410": {description: "The cursor is from before a restore, behind retention, or before an event that cannot be read.", content: {application/json: {schema: {$ref: "#/components/schemas/Gap"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/events:
    get:
      tags: [operate]
      operationId: findEvents
      summary: List events, the latest first
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/ofSource"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/repeated"
        - $ref: "#/components/parameters/attention"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/fromTime"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/destination"
        - $ref: "#/components/parameters/forward"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/reply"
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/pageAfter"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/EventPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/events/{id}:
    get:
      tags: [operate]
      operationId: showEvent
      summary: Get an event with its payload, deliveries, forwards and tries
      description: "The id is the record's or the sender's. Only an admin token gets the forwards."
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/ofSource"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/EventDetail"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/totals:
    get:
      tags: [operate]
      operationId: getTotals
      summary: Add up payments, refunds and disputes
      description: "Each counts once, on the day that it happened."
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/ofSource"
        - $ref: "#/components/parameters/type"
        - $ref: "#/components/parameters/state"
        - $ref: "#/components/parameters/repeated"
        - $ref: "#/components/parameters/attention"
        - $ref: "#/components/parameters/period"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/fromTime"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/by"
        - $ref: "#/components/parameters/destination"
        - $ref: "#/components/parameters/forward"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/reply"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Totals"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      tags: [operate]
      operationId: getStatus
      summary: See how the inbox is doing
      description: "A reading token gets its sources and the outages. An admin's also gets the destinations and, if it has all sources, the rest."
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/outages:
    get:
      tags: [operate]
      operationId: listOutages
      summary: List when events could not be stored
      description: "Without `since`, the last 30 days."
      parameters:
        - $ref: "#/components/parameters/fromTime"
        - $ref: "#/components/parameters/until"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Outages"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/destinations/{slug}/forwards:
    get:
      tags: [operate]
      operationId: listForwards
      summary: List a destination's forwards, the latest event first
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/slug"
        - $ref: "#/components/parameters/forwardState"
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/pageAfter"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/ForwardPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/resends:
    post:
      tags: [operate]
      operationId: startResend
      summary: Send stored events to a destination again
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewResend"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Selected"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/resends/{id}:
    get:
      tags: [operate]
      operationId: getResend
      summary: See how far a resend is
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Resend"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [operate]
      operationId: cancelResend
      summary: Stop a resend
      description: "Requests that have left keep their results."
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Resend"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/retries:
    post:
      tags: [operate]
      operationId: retryForwards
      summary: Resend now all that are waiting or have failed, under the ids that they have
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewRetry"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Selected"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/skips:
    post:
      tags: [operate]
      operationId: skipForwards
      summary: Give up forwards that are waiting or have failed
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewSkip"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Selected"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/erasures:
    post:
      tags: [operate]
      operationId: erase
      summary: Erase one person, or the events of a filter
      description: "It needs an admin token, and takes 10,000 events at most. A dry run lists them; a real one gives a receipt with no personal data."
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/NewErasure"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Erasure"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/exports:
    post:
      tags: [operate]
      operationId: exportPerson
      summary: Get a zip of all that is stored about one person
      description: "It needs an admin token."
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Person"}}}}
      responses:
        "200": {description: Done., content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources/{slug}/held:
    get:
      tags: [operate]
      operationId: listHeld
      summary: List a source's held requests, the latest first
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/slug"
        - $ref: "#/components/parameters/pageLimit"
        - $ref: "#/components/parameters/pageAfter"
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/HeldPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources/{slug}/held/check:
    post:
      tags: [operate]
      operationId: checkHeld
      summary: Check held requests again, and store those that pass
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/slug"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/DryRun"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/HeldOutcome"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources/{slug}/held/delete:
    post:
      tags: [operate]
      operationId: deleteHeld
      summary: Delete a source's held requests
      description: "It needs an admin token."
      parameters:
        - $ref: "#/components/parameters/slug"
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/HeldDeletion"}}}}
      responses:
        "200": {description: Done., content: {application/json: {schema: {$ref: "#/components/schemas/Selected"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sources/{slug}/catch-up:
    parameters:
      - $ref: "#/components/parameters/slug"
    get:
      tags: [operate]
      operationId: getCatchUp
      summary: See what a source's sender has confirmed
      responses:
        "200": {description: What is known., content: {application/json: {schema: {$ref: "#/components/schemas/CatchUp"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [operate]
      operationId: startCatchUp
      summary: Count the events that never arrived, and recover them
      description: It needs an admin token, and a source with an `api_key`.
      parameters:
        - $ref: "#/components/parameters/idempotencyKey"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                since: {type: string, description: "A time, a date or a period. Without it, from when the source was added."}
                dry_run: {type: boolean, description: Only count.}
      responses:
        "200": {description: The count., content: {application/json: {schema: {$ref: "#/components/schemas/CatchUpCount"}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/events/records:
    get:
      tags: [events]
      operationId: listEvents
      summary: List events
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/events/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [events]
      operationId: getEvent
      summary: View an event
      responses:
        "200": {description: The event., content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [events]
      operationId: updateEvent
      summary: Change the given fields of an event
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
      responses:
        "200": {description: The event., content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [events]
      operationId: deleteEvent
      summary: Delete an event and forget its id
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/sources/records:
    get:
      tags: [sources]
      operationId: listSources
      summary: List sources
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/SourceList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [sources]
      operationId: createSource
      summary: Create a source
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
      responses:
        "200": {description: The source., content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/sources/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [sources]
      operationId: getSource
      summary: View a source
      responses:
        "200": {description: The source., content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [sources]
      operationId: updateSource
      summary: Change the given fields of a source
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
      responses:
        "200": {description: The source., content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [sources]
      operationId: deleteSource
      summary: Delete a source that has no events
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/destinations/records:
    get:
      tags: [destinations]
      operationId: listDestinations
      summary: List destinations
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/DestinationList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [destinations]
      operationId: createDestination
      summary: Create a destination
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Destination"}}}}
      responses:
        "200": {description: The destination., content: {application/json: {schema: {$ref: "#/components/schemas/Destination"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/destinations/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [destinations]
      operationId: getDestination
      summary: View a destination
      responses:
        "200": {description: The destination., content: {application/json: {schema: {$ref: "#/components/schemas/Destination"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [destinations]
      operationId: updateDestination
      summary: Change the given fields of a destination
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Destination"}}}}
      responses:
        "200": {description: The destination., content: {application/json: {schema: {$ref: "#/components/schemas/Destination"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [destinations]
      operationId: deleteDestination
      summary: Delete a destination
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/wordings/records:
    get:
      tags: [wordings]
      operationId: listWordings
      summary: List wordings
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/WordingList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [wordings]
      operationId: createWording
      summary: Create a wording
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Wording"}}}}
      responses:
        "200": {description: The wording., content: {application/json: {schema: {$ref: "#/components/schemas/Wording"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/wordings/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [wordings]
      operationId: getWording
      summary: View a wording
      responses:
        "200": {description: The wording., content: {application/json: {schema: {$ref: "#/components/schemas/Wording"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [wordings]
      operationId: updateWording
      summary: Change the given fields of a wording
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Wording"}}}}
      responses:
        "200": {description: The wording., content: {application/json: {schema: {$ref: "#/components/schemas/Wording"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [wordings]
      operationId: deleteWording
      summary: Delete a wording
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/expectations/records:
    get:
      tags: [expectations]
      operationId: listExpectations
      summary: List expectations
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/ExpectationList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [expectations]
      operationId: createExpectation
      summary: Create an expectation
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Expectation"}}}}
      responses:
        "200": {description: The expectation., content: {application/json: {schema: {$ref: "#/components/schemas/Expectation"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/expectations/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [expectations]
      operationId: getExpectation
      summary: View an expectation
      responses:
        "200": {description: The expectation., content: {application/json: {schema: {$ref: "#/components/schemas/Expectation"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [expectations]
      operationId: updateExpectation
      summary: Change the given fields of an expectation
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Expectation"}}}}
      responses:
        "200": {description: The expectation., content: {application/json: {schema: {$ref: "#/components/schemas/Expectation"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [expectations]
      operationId: deleteExpectation
      summary: Delete an expectation
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

  /api/collections/users/records:
    get:
      tags: [users]
      operationId: listUsers
      summary: List users
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/perPage"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/skipTotal"
      responses:
        "200": {description: A page., content: {application/json: {schema: {$ref: "#/components/schemas/UserList"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      tags: [users]
      operationId: createUser
      summary: Create a user
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses:
        "200": {description: The user., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/collections/users/records/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      tags: [users]
      operationId: getUser
      summary: View a user
      responses:
        "200": {description: The user., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      tags: [users]
      operationId: updateUser
      summary: Change the given fields of a user
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
      responses:
        "200": {description: The user., content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      tags: [users]
      operationId: deleteUser
      summary: Delete a user
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: "A token from `/tokens` or `onceover token create`."}
    sourceSecret: {type: http, scheme: bearer, description: "The source's secret, where its preset takes a token."}
    sourceSecretInQuery: {type: apiKey, in: query, name: token}

  responses:
    Unreadable: {description: The body is unreadable or has no id., content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
    WrongSecret: {description: "The signature or token is wrong, or the source has no secret and is not open.", content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
    NoSource: {description: The source does not exist or is archived., content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
    Stalled: {description: The upload stalled. Send it again., content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
    TooLarge: {description: "The body, the batch, the id or the nesting is over its limit.", content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}}
    OverRate:
      description: The source is over its `max_per_minute`. Send it again.
      headers: {Retry-After: {required: true, description: Seconds., schema: {type: integer}}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    NotStored:
      description: It cannot be stored now. Send it again.
      headers: {Retry-After: {required: true, description: Seconds., schema: {type: integer}}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    Error:
      description: 400 for a bad value, 401 for a token that is not valid, 403 for one that may not do this, 404 for what it cannot see.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  parameters:
    after: {name: after, in: query, schema: {type: string}, description: "The `next` of the last answer, or `end` for new events only. Without it, the stream begins at the oldest event that is kept."}
    since: {name: since, in: query, schema: {type: string}, description: "Where to begin without `after`: a period such as `1d`, a date, or an RFC 3339 time."}
    source: {name: source, in: query, schema: {type: string}, description: "Slugs, with commas between. Without it, every source that the token may read. Originals need exactly one."}
    wait: {name: wait, in: query, schema: {type: number, minimum: 0, default: 0}, description: Seconds to wait if there is nothing yet. More than 120 counts as 120.}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, default: 100}, description: "Events in a page, up to 1,000. A page also ends at about 1 MiB."}
    types: {name: type, in: query, schema: {type: string}, description: "Types, with commas between. A final `*` stands for any ending, and a leading `!` leaves a type out."}
    q: {name: q, in: query, schema: {type: string}, description: "What the feed's search box takes."}
    ofSource: {name: source, in: query, schema: {type: string}, description: "A source's slug."}
    type: {name: type, in: query, schema: {type: string}, description: "A final `*` stands for any ending, and `(none)` for no type."}
    state: {name: state, in: query, schema: {type: string}, description: "The summary's state, as the feed names it."}
    repeated: {name: repeated, in: query, schema: {type: string}, description: "With `1`, only events that have duplicates."}
    attention: {name: attention, in: query, schema: {type: string}, description: "What needs attention, as the feed names it."}
    period: {name: period, in: query, schema: {type: string}, description: "One of the feed's periods."}
    from: {name: from, in: query, schema: {type: string}, description: "The first day."}
    to: {name: to, in: query, schema: {type: string}, description: "The last day."}
    fromTime: {name: since, in: query, schema: {type: string}, description: "An RFC 3339 time, a date, or a period before now such as `2h`."}
    until: {name: until, in: query, schema: {type: string}, description: "Written as `since` is. It is not included."}
    by: {name: by, in: query, schema: {type: string, enum: [received, happened]}, description: "Which time counts."}
    destination: {name: destination, in: query, schema: {type: string}, description: "Only events forwarded to the destination with this slug."}
    forward: {name: forward, in: query, schema: {type: string, enum: [failed, waiting, delivered, skipped]}, description: "The state of the event's forward."}
    status: {name: status, in: query, schema: {type: string}, description: "The app's last status, such as `500` or `5xx`."}
    reply: {name: reply, in: query, schema: {type: string}, description: "Words in the app's last reply."}
    forwardState: {name: state, in: query, schema: {type: string, enum: [waiting, failed, delivered, other]}, description: "Without it, all."}
    pageLimit: {name: limit, in: query, schema: {type: integer, minimum: 1, default: 100}, description: "More than 1,000 counts as 1,000."}
    pageAfter: {name: after, in: query, schema: {type: string}, description: "The `next` of the last answer."}
    idempotencyKey: {name: Idempotency-Key, in: header, schema: {type: string}, description: "Requests of one token with one key act once within 24 hours, and all get the first answer."}
    slug: {name: slug, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}, description: The record id.}
    page: {name: page, in: query, schema: {type: integer, default: 1}}
    perPage: {name: perPage, in: query, schema: {type: integer, default: 30}}
    sort: {name: sort, in: query, schema: {type: string}, description: "Fields, with `-` for descending, such as `-created_at`."}
    filter: {name: filter, in: query, schema: {type: string}, description: "A PocketBase filter, such as `slug = 'shop'`."}
    skipTotal: {name: skipTotal, in: query, schema: {type: boolean}, description: "Gives -1 for the totals, which is faster."}

  schemas:
    ListedEvent:
      type: object
      properties:
        id: {type: string, description: "The record id."}
        event_id: {type: string}
        source: {type: string}
        type: {type: string}
        summary: {type: string}
        summary_by: {type: string}
        received_at: {type: string, format: date-time}
        happened_at: {type: string, format: date-time}
        test: {type: boolean}
        link: {type: string}
        duplicate_count: {type: integer}
        removed: {type: string, enum: [pruned, erased]}
        money: {type: string, enum: [paid, refunded, disputed]}
        amount: {type: string, nullable: true, description: "A decimal number: the money of which this event is the first to tell, so that a list adds up."}
        currency: {type: string, nullable: true}
        references: {type: object, nullable: true, additionalProperties: {type: string}, description: "By kind, such as `order`."}
    EventPage:
      type: object
      required: [events, next]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/ListedEvent"}}
        next: {type: string, nullable: true, description: "Null on the last page."}
        indexing: {type: boolean, description: "A search, amounts and references may lack the latest events."}
    EventDetail:
      type: object
      properties:
        id: {type: string, description: "The record id."}
        event_id: {type: string}
        source: {type: string}
        type: {type: string}
        summary: {type: string}
        summary_by: {type: string}
        received_at: {type: string, format: date-time}
        happened_at: {type: string, format: date-time}
        test: {type: boolean}
        link: {type: string}
        duplicate_count: {type: integer}
        removed: {type: string, enum: [pruned, erased]}
        money: {type: string, enum: [paid, refunded, disputed]}
        amount: {type: string, nullable: true, description: "A decimal number: the money of which this event is the first to tell, so that a list adds up."}
        currency: {type: string, nullable: true}
        references: {type: object, nullable: true, additionalProperties: {type: string}, description: "By kind, such as `order`."}
        payload: {nullable: true}
        content_type: {type: string}
        body_base64: {type: string}
        withheld: {type: boolean}
        deliveries: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
        forwards: {type: array, items: {$ref: "#/components/schemas/Forward"}}
        not_forwarded: {type: array, items: {$ref: "#/components/schemas/NotForwarded"}}
    Delivery:
      type: object
      properties:
        number: {type: integer}
        received_at: {type: string, format: date-time}
        differs: {type: boolean}
        replay: {type: boolean}
        fetched: {type: boolean}
    Forward:
      type: object
      properties:
        destination: {type: string, description: "Its slug."}
        state: {type: string}
        note: {type: string}
        webhook_id: {type: string}
        resend: {type: boolean}
        next_try_at: {type: string, format: date-time}
        tries: {type: array, items: {$ref: "#/components/schemas/Try"}, description: "The latest ten, oldest first."}
        event: {type: string, description: "In a list, the record id."}
        event_id: {type: string}
        type: {type: string}
    Try:
      type: object
      properties:
        number: {type: integer}
        started_at: {type: string, format: date-time}
        took_ms: {type: integer}
        delivered: {type: boolean}
        status: {type: integer}
        answer: {type: string, description: "What came of it, in words."}
        reply: {type: string, description: "The start of the app's body."}
    NotForwarded:
      type: object
      properties:
        destination: {type: string}
        why: {type: string}
        coming: {type: boolean, description: "It is about to be."}
    ForwardPage:
      type: object
      required: [forwards, next]
      properties:
        forwards: {type: array, items: {$ref: "#/components/schemas/Forward"}}
        next: {type: string, nullable: true, description: "Null on the last page."}
    DryRun:
      type: object
      properties:
        dry_run: {type: boolean, description: "Only count."}
    NewRetry:
      type: object
      required: [destination]
      properties:
        destination: {type: string}
        dry_run: {type: boolean, description: "Only count."}
    NewSkip:
      type: object
      required: [destination]
      properties:
        destination: {type: string}
        filter: {type: object, nullable: true, additionalProperties: {type: string}, description: "The parameters of `GET /api/v1/events`, but for `limit` and `after`. None may be empty."}
        through: {type: integer, description: "From a dry run. It leaves out what has arrived since."}
        dry_run: {type: boolean, description: "Only count."}
    NewResend:
      type: object
      required: [destination]
      properties:
        destination: {type: string}
        filter: {type: object, nullable: true, additionalProperties: {type: string}, description: "The parameters of `GET /api/v1/events`, but for `limit` and `after`. None may be empty."}
        through: {type: integer, description: "From a dry run. It leaves out what has arrived since."}
        keep_ids: {type: boolean, description: "Keep each webhook-id, so that an app which remembers them acts only on what it missed."}
        dry_run: {type: boolean, description: "Only count."}
    Selected:
      type: object
      required: [count]
      properties:
        count: {type: integer}
        through: {type: integer}
        at_most: {type: boolean, description: "The destination's filter could not be run on all of them in time."}
        id: {type: string, description: "A real resend's."}
    Resend:
      type: object
      properties:
        id: {type: string}
        destination: {type: string}
        state: {type: string, enum: [running, paused, done, cancelled]}
        started_at: {type: string, format: date-time}
        note: {type: string, description: "How the destination is doing."}
        delivered: {type: integer}
        waiting: {type: integer}
        failed: {type: integer}
        skipped: {type: integer}
        left_out: {type: integer, description: "By the destination's filter."}
        retried: {type: integer, description: "Left to a forward that was waiting or had failed."}
    Person:
      type: object
      required: [person]
      properties:
        person: {type: string, description: "An e-mail address, or a customer's id at a sender."}
        include: {type: array, items: {type: string}, description: "Record ids from a dry run's `unsure` to take as well."}
        exclude: {type: array, items: {type: string}, description: "Record ids to leave."}
    NewErasure:
      type: object
      properties:
        person: {type: string, description: "An e-mail address, or a customer's id at a sender."}
        include: {type: array, items: {type: string}, description: "Record ids from a dry run's `unsure` to take as well."}
        exclude: {type: array, items: {type: string}, description: "Record ids to leave."}
        filter: {type: object, nullable: true, additionalProperties: {type: string}, description: "The parameters of `GET /api/v1/events`, but for `limit` and `after`. None may be empty."}
        through: {type: integer, description: "From a dry run. It leaves out what has arrived since."}
        dry_run: {type: boolean, description: "Only count."}
    Erasure:
      type: object
      required: [count]
      properties:
        count: {type: integer, description: "Events."}
        held_requests: {type: integer}
        notes: {type: integer, description: "On other events."}
        set_aside: {type: integer}
        saved_searches: {type: integer}
        left: {type: integer, description: "Events that were found and not taken."}
        through: {type: integer}
        events: {type: array, items: {$ref: "#/components/schemas/FoundEvent"}}
        unsure: {type: array, items: {$ref: "#/components/schemas/FoundEvent"}, description: "These may be somebody else's."}
        id: {type: string, description: "The receipt's."}
        erased_at: {type: string, format: date-time}
        cleared: {type: boolean, description: "False while the database file may still hold traces."}
    FoundEvent:
      type: object
      properties:
        id: {type: string}
        source: {type: string}
        type: {type: string}
        summary: {type: string}
        received_at: {type: string, format: date-time}
        why: {type: string}
    HeldPage:
      type: object
      required: [held, next]
      properties:
        held: {type: array, items: {$ref: "#/components/schemas/Held"}}
        next: {type: string, nullable: true, description: "Null on the last page."}
    Held:
      type: object
      properties:
        id: {type: integer}
        received_at: {type: string, format: date-time}
        status: {type: integer}
        reason: {type: string}
        size: {type: integer}
    HeldDeletion:
      type: object
      properties:
        through: {type: integer, description: "From a dry run. It leaves out what has arrived since."}
        dry_run: {type: boolean, description: "Only count."}
    HeldOutcome:
      type: object
      properties:
        passed: {type: integer}
        refused: {type: integer}
        events: {type: integer}
        duplicates: {type: integer}
        copies: {type: integer, description: "New events whose id was seen before, at a source that takes such repeats as new."}
        reason: {type: string}
    Outage:
      type: object
      properties:
        from: {type: string, format: date-time, description: "Absent if it is not known."}
        to: {type: string, format: date-time}
        cause: {type: string}
        lost: {type: boolean, description: "Acknowledged events were taken away, as by a restore."}
    Outages:
      type: object
      required: [outages]
      properties:
        outages: {type: array, items: {$ref: "#/components/schemas/Outage"}}
    Status:
      type: object
      required: [storing]
      properties:
        storing: {type: boolean}
        problem: {type: string}
        incomplete: {type: boolean, description: "Some of it could not be read."}
        version: {type: string}
        sources: {type: array, items: {$ref: "#/components/schemas/SourceStatus"}}
        outages: {type: array, items: {$ref: "#/components/schemas/Outage"}}
        destinations: {type: array, items: {$ref: "#/components/schemas/DestinationStatus"}}
        alerts: {type: array, items: {$ref: "#/components/schemas/Alert"}}
        jobs: {type: array, items: {$ref: "#/components/schemas/Job"}}
        dead_letters: {type: integer}
        summaries: {$ref: "#/components/schemas/ModelStatus"}
        disk_free_bytes: {type: integer}
        database_bytes: {type: integer}
        last_backup_at: {type: string, format: date-time}
        replica: {$ref: "#/components/schemas/ReplicaStatus"}
        relay: {type: string}
    SourceStatus:
      type: object
      properties:
        slug: {type: string}
        archived: {type: boolean}
        events: {type: integer}
        duplicates: {type: integer}
        refusals: {type: integer}
        last_delivery_at: {type: string, format: date-time}
        last_refusal_at: {type: string, format: date-time}
        catch_up: {$ref: "#/components/schemas/CatchUp"}
    DestinationStatus:
      type: object
      properties:
        slug: {type: string}
        health: {type: string}
        note: {type: string}
        waiting: {type: integer}
        at_most: {type: boolean}
        failed: {type: integer}
        delivered: {type: integer}
        oldest_waiting_at: {type: string, format: date-time}
    Alert:
      type: object
      properties:
        title: {type: string}
        detail: {type: string}
        since: {type: string, format: date-time}
    Job:
      type: object
      properties:
        name: {type: string}
        trouble: {type: string}
        lag_seconds: {type: number}
        last_success_at: {type: string, format: date-time}
        last_error_at: {type: string, format: date-time}
        last_error: {type: string}
    ModelStatus:
      type: object
      properties:
        state: {type: string}
        waiting: {type: integer}
        note: {type: string}
    ReplicaStatus:
      type: object
      properties:
        failing: {type: boolean}
        lag_seconds: {type: number}
        checked_at: {type: string, format: date-time}
    Totals:
      type: object
      required: [totals]
      properties:
        totals:
          type: array
          items:
            type: object
            properties:
              source: {type: string}
              kind: {type: string, enum: [paid, refunded, disputed]}
              currency: {type: string}
              amount: {type: string, description: A decimal number.}
              count: {type: integer}
        left_out:
          type: array
          description: Movements that are in no total.
          items:
            type: object
            properties:
              source: {type: string}
              kind: {type: string}
              count: {type: integer}
              code: {type: string}
              reason: {type: string}
        caveats: {type: array, items: {type: string}, description: Why the totals may be incomplete.}
    Period:
      type: object
      properties:
        from: {type: string, format: date-time}
        to: {type: string, format: date-time}
    CatchUp:
      type: object
      properties:
        "on": {type: boolean}
        checking: {type: boolean}
        from: {type: string, format: date-time, description: Nothing earlier was checked.}
        complete_up_to: {type: string, format: date-time, description: Absent before the first check.}
        not_checked: {type: array, items: {$ref: "#/components/schemas/Period"}}
        recovered: {type: integer}
        missing: {type: integer, description: Events that are being recovered.}
        given_up: {type: integer}
        trouble: {type: string, description: Why the sender cannot be asked.}
    CatchUpCount:
      type: object
      properties:
        count: {type: integer, description: The events that the sender lists and the inbox lacks.}
        partial: {type: boolean, description: The count did not reach the end of the list. The check does.}
        from: {type: string, format: date-time}
        not_checked: {$ref: "#/components/schemas/Period"}
        started: {type: boolean}
    NewEvent:
      type: object
      description: Any other field is kept as the payload.
      additionalProperties: true
      properties:
        event_id: {oneOf: [{type: string}, {type: number}], description: "The same on every retry. It is required, unless another spelling or the header gives it."}
        type: {type: string}
        text: {type: string, description: It becomes the built-in summary.}
    Accepted:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean, enum: [true]}
        duplicate: {type: boolean, description: The id was known. The first body stays.}
        accepted: {type: integer, description: The new events of a batch.}
        duplicates: {type: integer, description: The known events of a batch.}
        queued: {type: boolean, description: "An edge has it, and cannot know duplicates."}
    Refusal:
      type: object
      required: [ok, error]
      properties:
        ok: {type: boolean, enum: [false]}
        error: {type: string, description: The cause and the fix. Its wording may change.}
    Error:
      type: object
      required: [status, message, data]
      properties:
        status: {type: integer}
        message: {type: string}
        data:
          type: object
          description: What is wrong with each field.
          additionalProperties: {type: object, additionalProperties: true, properties: {code: {type: string}, message: {type: string}}}

    StreamPage:
      type: object
      required: [events, next]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Message"}}
        next: {type: string, description: "The cursor to ask with next, also when there are no events."}
    Message:
      type: object
      description: The standard message, which destinations get too.
      required: [event_id, source, type, summary, received_at, test, link, payload]
      properties:
        event_id: {type: string, description: Unique within its source.}
        source: {type: string, description: The source's slug.}
        type: {type: string}
        summary: {type: string, description: As it is now. A model may write another later.}
        summary_by: {type: string, description: The model that wrote the summary. Absent if none did.}
        received_at: {type: string, format: date-time}
        test: {type: boolean}
        link: {type: string, description: The event's page.}
        payload: {nullable: true, description: "The body as JSON, or null if it has no such form."}
        content_type: {type: string, description: With `body_base64`.}
        body_base64: {type: string, format: byte, description: The bytes of a body that has files or no JSON form.}
        withheld: {type: boolean, description: "Secrets in the payload are hidden, or the bytes left out, since the token may not have whole bodies."}
    Gap:
      type: object
      required: [status, message, reason, next]
      properties:
        status: {type: integer}
        message: {type: string}
        reason: {type: string, enum: [restored, pruned, unreadable]}
        next: {type: string, description: Where to go on without missing any event that can still be read.}
    OriginalsPage:
      type: object
      required: [source, after, requests, next]
      properties:
        source:
          type: object
          properties:
            slug: {type: string}
            preset: {type: string}
            options: {$ref: "#/components/schemas/Options"}
        after: {type: string, description: The cursor just before these requests.}
        requests: {type: array, items: {$ref: "#/components/schemas/Request"}}
        next: {type: string}
    Request:
      type: object
      description: What brought one event, or the new events of one batch.
      required: [cursor, events, original]
      properties:
        cursor: {type: string, description: Just after its events.}
        events:
          type: array
          items:
            type: object
            properties:
              event_id: {type: string}
              type: {type: string}
              summary: {type: string}
              summary_by: {type: string}
              received_at: {type: string, format: date-time}
        original:
          type: object
          nullable: true
          description: "Null if it holds a secret that cannot be hidden, and the token may not have whole bodies."
          properties:
            method: {type: string}
            path: {type: string, description: "What followed the source's own URL, escaped, as it came. Mostly empty."}
            query: {type: string}
            headers: {type: object, additionalProperties: {type: array, items: {type: string}}}
            body_base64: {type: string, format: byte}
            checked: {type: boolean, description: It passed its source's check. Sign no other in the sender's name.}
            withheld: {type: boolean, description: Secrets in the body are hidden.}

    Time: {type: string, description: "UTC, as in `2026-03-31 08:00:00.000Z`, or empty."}
    Secret: {type: string, description: "A saved secret reads back as `(hidden)`, and sending that leaves it as it is."}
    Types: {type: array, nullable: true, items: {type: string}, description: "Event types. A final `*` stands for any ending, and a leading `!` leaves a type out."}
    Event:
      type: object
      description: Only intake creates one. An admin can change `type`, `summary` and `summary_state`.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        event_id: {type: string, readOnly: true, description: The sender's id.}
        source: {type: string, readOnly: true, description: The source's record id.}
        type: {type: string}
        summary: {type: string, maxLength: 300}
        summary_state: {type: string, enum: [pending, done, failed, skipped]}
        summary_by: {type: string, readOnly: true, description: "The model's name, `wording`, `admin`, or empty for the built-in line."}
        duplicate_count: {type: integer, readOnly: true, description: Every delivery after the first.}
        replay_count: {type: integer, readOnly: true}
        differing_count: {type: integer, readOnly: true, description: Duplicates with another body.}
        created_at: {type: string, readOnly: true, description: When it arrived.}
        happened_at: {type: string, readOnly: true, description: "When the sender says that it happened, or empty."}
        test: {type: boolean, readOnly: true}
        flag: {type: string, readOnly: true, enum: ["", no_id, unreadable, no_batch], description: What was wrong with a request that was kept anyway.}
        removed: {type: string, readOnly: true, enum: ["", pruned, erased], description: Why its body is gone.}
        seq: {type: integer, readOnly: true, description: "Internal, and not shown to everyone. To follow new events, read `/stream`."}
    Source:
      type: object
      description: A new one needs `slug` and `preset`, and most presets need `secret`.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        slug: {type: string, description: The end of its URL.}
        name: {type: string}
        preset: {type: string, description: "Such as `stripe`, `generic` or `custom`. `onceover send --list` shows them all."}
        secret: {$ref: "#/components/schemas/Secret"}
        api_key: {$ref: "#/components/schemas/Secret"}
        previous_secret: {$ref: "#/components/schemas/Secret"}
        previous_secret_expires_at: {$ref: "#/components/schemas/Time"}
        options: {$ref: "#/components/schemas/Options"}
        skip_model: {type: boolean, description: Its events never go to the model.}
        model_types: {$ref: "#/components/schemas/Types"}
        problem_types: {$ref: "#/components/schemas/Types"}
        alert_problems: {type: boolean}
        quiet_minutes: {type: integer, description: Alert after this long with no delivery; 0 for never.}
        max_per_minute: {type: integer, description: 0 for no limit.}
        open:
          type: boolean
          description: With no secret, it takes requests from other machines. True unless you say otherwise, but false for a new inbox's `default`.
        archived: {type: boolean, description: Its URL answers 404.}
        created_at: {type: string, readOnly: true}
        updated_at: {type: string, readOnly: true}
    Options:
      type: object
      nullable: true
      description: The first five are for any preset, `verify_token` is for a handshake, `catch_up` is for a source with an `api_key`, and the rest are the rules of a `custom` source.
      properties:
        dedupe: {type: string, description: "How long a repeat is a duplicate: empty for the preset's rule, `off`, or a duration such as `10m`."}
        secret_keys: {type: array, items: {type: string}}
        reference_keys: {type: array, items: {type: string}}
        shop: {type: string}
        username: {type: string}
        verify_token: {type: string}
        catch_up:
          type: object
          properties:
            repository: {type: string}
            organization: {type: string}
            endpoint: {type: string, description: "The sender's id of the webhook. Empty finds it by its URL."}
            api_url: {type: string}
        id_headers: {type: array, items: {type: string}}
        id_paths: {type: array, items: {type: string}}
        hash_ignore: {type: array, items: {type: string}}
        type_path: {type: string}
        type_header: {type: string}
        batch_path: {type: string}
        methods: {type: array, items: {type: string}}
        check: {type: string}
        header: {type: string}
        signature_path: {type: string}
        algorithm: {type: string}
        encoding: {type: string}
        key_encoding: {type: string}
        prefix: {type: string}
        separator: {type: string}
        signed_text: {type: string}
        time_header: {type: string}
        time_path: {type: string}
        time_prefix: {type: string}
        time_format: {type: string}
        tolerance: {type: string}
        challenge_query: {type: string}
        challenge_path: {type: string}
        challenge_key: {type: string}
        answer_status: {type: integer}
        answer_type: {type: string}
        answer_body: {type: string}
    Destination:
      type: object
      description: A new one needs only `url`.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        slug: {type: string, description: Made from the name when empty.}
        name: {type: string}
        url: {type: string}
        format: {type: string, enum: [standard, original, slack, discord, teams, ntfy, email]}
        secret: {type: string, description: Signs each request.}
        source: {type: string, description: A source's record id. Empty means every source that has a secret.}
        types: {$ref: "#/components/schemas/Types"}
        when: {type: string, description: A jq filter over the standard message.}
        body: {type: string, description: A jq expression whose result is sent in the message's place.}
        headers: {type: object, nullable: true, additionalProperties: {$ref: "#/components/schemas/Secret"}}
        max_per_minute: {type: integer}
        concurrency: {type: integer}
        in_order: {type: boolean}
        key: {type: string, description: "A jq expression. With it, `in_order` holds for each key."}
        debounce_seconds: {type: integer, description: "Only a key's latest event is forwarded, once the key has been quiet so long."}
        answers: {type: boolean, description: "With the format `original`, the sender waits and gets this destination's answer."}
        timeout_seconds: {type: integer, description: For one try. 0 means the server's own limit.}
        accept_statuses: {type: array, nullable: true, items: {type: integer}, description: Further statuses that count as delivered.}
        ca: {type: string, description: PEM certificates to trust.}
        wait_seconds: {type: integer, description: How long a forward may wait for the model's summary.}
        start_at: {type: string, description: "When creating, also forward the stored events that arrived since this time."}
        paused: {type: boolean}
        created_at: {type: string, readOnly: true}
        updated_at: {type: string, readOnly: true}
    Wording:
      type: object
      description: A new one needs `source`, `type` and `template`, and is active at once.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        source: {type: string, description: The source's record id.}
        type: {type: string, description: "Exact, or ending in `*`."}
        template: {type: string, example: "Order {number} paid: {total:money}"}
        state: {type: string, enum: [proposed, active, rejected]}
        by: {type: string, description: "The model's name, or `admin`."}
        new_only: {type: boolean, description: Stored events keep their lines.}
        created_at: {type: string, readOnly: true}
        updated_at: {type: string, readOnly: true}
    Expectation:
      type: object
      description: A new one needs `types`, `then_types` and `within_minutes`.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        slug: {type: string, description: Made from the name when empty.}
        name: {type: string}
        source: {type: string, description: A source's record id; empty for any.}
        types: {$ref: "#/components/schemas/Types"}
        then_source: {type: string, description: A source's record id; empty for any.}
        then_types: {$ref: "#/components/schemas/Types"}
        within_minutes: {type: integer}
        alert: {type: boolean}
        paused: {type: boolean}
        created_at: {type: string, readOnly: true}
        updated_at: {type: string, readOnly: true}
    User:
      type: object
      description: A new one needs `email`, `password` and `passwordConfirm`.
      properties:
        id: {type: string, readOnly: true}
        collectionId: {type: string, readOnly: true}
        collectionName: {type: string, readOnly: true}
        email: {type: string}
        password: {type: string, writeOnly: true}
        passwordConfirm: {type: string, writeOnly: true}
        name: {type: string}
        role: {type: string, enum: [viewer, support]}
        sources: {type: array, items: {type: string}, description: Record ids of the sources that they see; empty for all.}
        emailVisibility: {type: boolean}
        verified: {type: boolean}
        created: {type: string, readOnly: true}
        updated: {type: string, readOnly: true}

    EventList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}
    SourceList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Source"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}
    DestinationList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Destination"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}
    WordingList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Wording"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}
    ExpectationList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Expectation"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}
    UserList:
      type: object
      required: [items, page, perPage, totalItems, totalPages]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/User"}}
        page: {type: integer}
        perPage: {type: integer}
        totalItems: {type: integer}
        totalPages: {type: integer}

openapi: 3.1.0
info:
  title: redtag-hub
  version: "1"
  description: |
    The API behind the console; see console.md. `x-role` is the least role that may call an
    operation, where that is not viewer. A POST has the type application/json. An unknown parameter
    or member is refused. Replies may gain members. Times are UTC.
servers:
  - url: http://127.0.0.1:8145
security:
  - token: []
  - session: []
paths:
  /api/v1/session:
    get:
      summary: Who is calling
      responses: &session
        "200":
          description: The user
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  role: {$ref: "#/components/schemas/Role"}
                  csrf_token: {type: string}
        default: &error {$ref: "#/components/responses/Error"}
    post:
      summary: Sign in, and get a session's cookie
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, password]
              properties: {name: {type: string}, password: {type: string}}
      responses: *session
    delete:
      summary: Sign out
      responses: &done
        "200": {description: Done}
        default: *error
  /api/v1/fleet:
    get:
      summary: Every station
      responses:
        "200":
          description: In order of id
          content:
            application/json:
              schema:
                type: object
                properties:
                  stations: {type: array, items: {$ref: "#/components/schemas/Station"}}
        default: *error
  /api/v1/stations/{id}/resume:
    post:
      summary: Queue a resume of the halt that the caller saw
      x-role: engineer
      parameters: [{name: id, in: path, required: true, schema: {type: string}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [halt_id, reason]
              properties:
                halt_id: {type: string}
                reason: {type: string}
                ignore_rate: {type: integer, description: Records to let past the rate check}
      responses:
        "202": {$ref: "#/components/responses/Command"}
        default: *error
  /api/v1/commands/{id}:
    get:
      summary: What has become of a command
      parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
      responses:
        "200": {$ref: "#/components/responses/Command"}
        default: *error
  /api/v1/causes:
    get:
      summary: The queue, grouped by cause
      parameters:
        - &tail {name: tail, in: query, schema: {type: string}}
        - &work_order {name: work_order, in: query, schema: {type: string}}
        - &field {name: field, in: query, schema: {type: string}, description: A location or its start}
        - &station {name: station, in: query, schema: {type: string}}
        - &cause {name: cause, in: query, schema: {type: string}, description: As `causes` names it}
        - &state {name: state, in: query, schema: {enum: [open, escalated, conflict]}}
        - &illegible
          name: illegible
          in: query
          schema: {enum: [0, 1]}
          description: Only records that lack a tail or a work order
      responses:
        "200":
          description: The 200 that have waited longest. An entry counts under each of its causes.
          content:
            application/json:
              schema:
                type: object
                properties:
                  total: {type: integer}
                  causes_omitted: {type: integer}
                  causes:
                    type: array
                    items:
                      type: object
                      properties:
                        cause: {type: string}
                        count: {type: integer}
                        oldest: &time {type: string, format: date-time}
        default: *error
  /api/v1/entries:
    get:
      summary: A page of the queue
      parameters:
        - *tail
        - *work_order
        - *field
        - *station
        - *cause
        - *state
        - *illegible
        - {name: after, in: query, schema: {type: string}, description: The last key of the page before}
      responses:
        "200":
          description: Up to 50, oldest first
          content:
            application/json: {schema: {$ref: "#/components/schemas/QueuePage"}}
        default: *error
  /api/v1/entries/{key}:
    get:
      summary: One entry, open or closed
      parameters: &key
        - {name: key, in: path, required: true, schema: {type: string}, description: Or a unique start of it}
      responses:
        "200":
          description: All that `redtag-hub show` gives, and more
          content:
            application/json: {schema: {$ref: "#/components/schemas/Entry"}}
        default: *error
  /api/v1/entries/{key}/payload:
    get:
      summary: The scanner's exact bytes
      parameters: *key
      responses:
        "200": {description: The record, content: {application/octet-stream: {}}}
        default: *error
  /api/v1/entries/{key}/check:
    post:
      summary: Judge a correction, and write nothing
      parameters: *key
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [records]
              properties: {records: {$ref: "#/components/schemas/Records"}}
      responses:
        "200":
          description: The verdict
          content:
            application/json:
              schema:
                type: object
                properties:
                  valid: {type: boolean}
                  errors: &errors {type: array, items: {$ref: "#/components/schemas/Violation"}}
                  ledger_keys: &texts {type: array, items: {type: string}}
                  existing_lines: &lines {type: array, items: {$ref: "#/components/schemas/Line"}}
        default: *error
  /api/v1/entries/{key}/correct:
    post:
      summary: File a correction and close the entry
      x-role: engineer
      parameters: *key
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [version, records]
              properties:
                version: {type: string}
                records: {$ref: "#/components/schemas/Records"}
                reason: {type: string}
      responses: &judged
        "200": {$ref: "#/components/responses/Outcome"}
        "422": {$ref: "#/components/responses/Outcome"}
        default: *error
  /api/v1/entries/{key}/dismiss:
    post:
      summary: Close the entry, and file nothing
      x-role: engineer
      parameters: *key
      requestBody: &version_and_reason
        content:
          application/json:
            schema:
              type: object
              required: [version, reason]
              properties: {version: {type: string}, reason: {type: string}}
      responses: &decided
        "200": {$ref: "#/components/responses/Outcome"}
        default: *error
  /api/v1/entries/{key}/accept:
    post:
      summary: File the record as written, marked as an override
      x-role: engineer
      parameters: *key
      requestBody: *version_and_reason
      responses: *decided
  /api/v1/entries/{key}/settle:
    post:
      summary: Choose among corrections that disagree
      x-role: engineer
      parameters: *key
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [version, correction, reason]
              properties: {version: {type: string}, correction: {type: integer}, reason: {type: string}}
      responses: *decided
  /api/v1/redrive:
    post:
      summary: Try every open entry again, unchanged, under today's rules
      x-role: engineer
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [dry_run]
              properties: {dry_run: {type: boolean}, reason: {type: string}}
      responses:
        "200":
          description: What was filed, or would be
          content:
            application/json:
              schema:
                type: object
                properties:
                  tried: {type: integer}
                  passed: {type: integer}
                  first_passed: {type: array, items: {$ref: "#/components/schemas/Outcome"}}
        default: *error
  /api/v1/pages/{hash}:
    get:
      summary: A page's image
      parameters: [{name: hash, in: path, required: true, schema: {type: string}}]
      responses:
        "200":
          description: Any other kind of file is an attachment
          content: {image/png: {}, image/jpeg: {}, image/gif: {}, image/webp: {}, application/octet-stream: {}}
        default: *error
  /api/v1/aircraft:
    get:
      summary: What is open for a tail or a work order, and its ledger lines
      parameters:
        - *tail
        - *work_order
        - {name: before, in: query, schema: {type: integer}, description: The last line of the page before}
      responses:
        "200":
          description: |
            Nothing is open for certain only if `entries` and `doubtful_stations` are empty and
            `illegible_entries` is 0. `lines` has up to 50, newest first.
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/QueuePage"}]
                properties:
                  illegible_entries: {type: integer}
                  doubtful_stations:
                    type: array
                    items:
                      allOf: [{$ref: "#/components/schemas/Presence"}]
                      properties: {gaps: {type: integer}}
                  lines: *lines
                  more_lines: {type: boolean}
        default: *error
  /api/v1/lines/{line}/amend:
    post:
      summary: Supersede a live ledger line
      x-role: engineer
      parameters: &line [{name: line, in: path, required: true, schema: {type: integer}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [record, reason]
              properties: {record: {type: string, description: JSON as text}, reason: {type: string}}
      responses: *judged
  /api/v1/lines/{line}/recall:
    post:
      summary: Take a line out of the ledger
      x-role: engineer
      parameters: *line
      requestBody: &reason
        content:
          application/json:
            schema: {type: object, required: [reason], properties: {reason: {type: string}}}
      responses: *decided
  /api/v1/lines/{line}/restore:
    post:
      summary: Make a line live again
      x-role: engineer
      parameters: *line
      requestBody: *reason
      responses: *decided
  /api/v1/alerts:
    get:
      summary: What needs a person now
      responses:
        "200":
          description: The most urgent first
          content:
            application/json:
              schema:
                type: object
                properties:
                  alerts:
                    type: array
                    items:
                      type: object
                      properties:
                        id: {type: string}
                        kind: {type: string}
                        severity: {enum: [critical, warning]}
                        message: {type: string}
                        can_acknowledge: {type: boolean}
                        station_id: {type: string}
                        quarantine_key: {type: string}
                        raised_at: *time
        default: *error
  /api/v1/alerts/acknowledge:
    post:
      summary: End the alert of a gap or a clash
      x-role: engineer
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [id, reason]
              properties: {id: {type: string}, reason: {type: string}}
      responses: *done
  /api/v1/audit:
    get:
      summary: The audit trail of a tail, a work order or a period
      parameters:
        - *tail
        - *work_order
        - {name: from, in: query, schema: {type: string, format: date}}
        - {name: to, in: query, schema: {type: string, format: date}}
        - {name: format, in: query, required: true, schema: {enum: [report, csv, bundle]}}
      responses:
        "200": {description: An attachment, content: {text/plain: {}, text/csv: {}, application/x-tar: {}}}
        default: *error
  /metrics:
    get:
      summary: The alerts and the fleet's figures, for Prometheus
      responses:
        "200": {description: The text format, content: {text/plain: {}}}
        default: *error
  /api/v1/users:
    get:
      summary: Every user
      x-role: admin
      responses:
        "200":
          description: In order of name
          content:
            application/json:
              schema:
                type: object
                properties:
                  users:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        role: {$ref: "#/components/schemas/Role"}
                        added_at: *time
        default: *error
    post:
      summary: Add a user, with a password that the hub makes up
      x-role: admin
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [name, role]
              properties: {name: {type: string}, role: {$ref: "#/components/schemas/Role"}}
      responses:
        "201":
          description: The password, which cannot be shown again
          content:
            application/json: {schema: {type: object, properties: {password: {type: string}}}}
        default: *error
  /api/v1/users/remove:
    post:
      summary: Remove another user
      x-role: admin
      requestBody:
        content:
          application/json:
            schema: {type: object, required: [name], properties: {name: {type: string}}}
      responses: *done
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From `redtag-hub token add`}
    session:
      type: apiKey
      in: cookie
      name: redtag-8145
      description: Named after the port. Any method but GET also needs the header X-CSRF-Token.
  responses:
    Error:
      description: |
        400 usage; 401 unauthenticated; 403 role, csrf; 404 not_found; 405 method; 409 refused, stale
        (the version or the halt has changed); 413 refused; 415 content_type; 421 host; 429 rate;
        500 damaged, system; 507 full.
      content:
        application/json:
          schema: {type: object, properties: {error: {type: string}, code: {type: string}}}
    Outcome:
      description: With 422 the outcome is `invalid`, and nothing was filed
      content:
        application/json: {schema: {$ref: "#/components/schemas/Outcome"}}
    Command:
      description: With the station's reply, once there is one
      content:
        application/json:
          schema:
            type: object
            properties:
              id: {type: integer}
              station_id: {type: string}
              state: {enum: [queued, sent, done, failed, cancelled]}
              error: {type: string}
              rows: {type: array, items: {type: object}}
  schemas:
    Role: {enum: [viewer, engineer, admin]}
    Records:
      description: Each is JSON as text, so that it is kept byte for byte. At most 1 MiB in all.
      type: array
      items: {type: string}
      minItems: 1
      maxItems: 1000
    Violation:
      type: object
      properties:
        location: {type: string}
        code: {type: string}
        cause: {type: string}
        message: {type: string}
    Outcome:
      type: object
      properties:
        outcome:
          enum: [committed, already_committed, invalid, dismissed, already_dismissed, settled,
                 superseded, recalled, restored, unchanged]
        quarantine_key: {type: string}
        ledger_key: {type: string}
        override: {type: boolean}
        line: {type: integer}
        replaced_by: {type: integer}
        errors: *errors
    Presence:
      type: object
      properties:
        station_id: {type: string}
        online: {type: boolean}
        last_heard: *time
        unsynced: {type: integer}
        held: {type: integer}
    Station:
      allOf: [{$ref: "#/components/schemas/Presence"}]
      properties:
        state: {type: string, examples: [scanning, halted, unknown]}
        revoked: {type: boolean}
        groups: *texts
        halt:
          type: object
          description: A stop that lifts itself has no id
          properties: {id: {type: string}, cause: {type: string}, by: {type: string}, at: *time}
        open_entries: {type: integer}
        pending_commands: {type: integer}
        rules: {type: string}
        rules_title: {type: string}
        window:
          type: object
          properties: {records: {type: integer}, violations: {type: integer}, allowed: {type: integer}}
        violations:
          description: In the halt window, at each of its last 60 reports that followed some work
          type: array
          items: {type: integer}
    Listed:
      type: object
      properties:
        quarantine_key: {type: string}
        state: {enum: [open, escalated, redriven, dismissed]}
        conflict: {type: boolean}
        seen_count: {type: integer}
        quarantined_at: *time
        tail: {type: string}
        work_order: {type: string}
        error_locations: *texts
        errors: *errors
    QueuePage:
      type: object
      properties:
        more: {type: boolean}
        entries:
          type: array
          items:
            allOf: [{$ref: "#/components/schemas/Listed"}]
            properties:
              station_id: {type: string}
              error_count: {type: integer, description: Only the first three errors are listed}
    Entry:
      allOf: [{$ref: "#/components/schemas/Listed"}]
      properties:
        version: {type: string, description: Each decision must quote it}
        payload: {type: string}
        payload_base64: {type: string, description: In place of a payload that is not text}
        fields: {type: string, description: The JSON that was extracted from CSV or OCR output}
        source_page_hash: {type: string}
        page_image: {enum: [none, missing, inline, download]}
        candidates:
          type: array
          items: {type: object, properties: {location: {type: string}, value: {}}}
        field_types:
          type: array
          items:
            type: object
            properties: {name: {type: string}, type: {type: string}, required: {type: boolean}}
        confidence_field: {type: string}
        rules_problem: {type: string, description: Why the hub cannot judge this entry}
        stations: {type: array, items: {type: object}}
        corrections: {type: array, items: {type: object}}
        history: {type: array, items: {type: object}}
    Line:
      type: object
      properties:
        line: {type: integer}
        ledger_key: {type: string}
        station_id: {type: string}
        standing: {enum: [live, superseded, recalled, withdrawn]}
        override: {type: boolean}
        record: {type: object}
        text: {type: string, description: The record's own spelling}

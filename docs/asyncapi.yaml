asyncapi: 2.6.0
info:
  title: redtag
  version: "1"
  description: >
    What scan stations and their hub say to each other; protocol.md gives the rules. Operations are
    from the hub's side: stations `publish` to it, and `subscribe` to what it sends. On the wire each
    message is a compact JWS (ES256), and each payload schema here describes its claims. Any message
    may travel as pieces, "piece <id> <index> <count>\n<bytes>".
defaultContentType: application/jose

servers:
  broker:
    url: "{host}:{port}"
    protocol: secure-mqtt
    protocolVersion: "5"
    variables:
      host: {default: localhost}
      port: {default: "8883"}
    security:
      - certificate: []

channels:
  redtag/v1/{station}/journal:
    parameters: &station
      station: {schema: {$ref: "#/components/schemas/stationId"}}
    publish:
      bindings: &atLeastOnce {mqtt: {qos: 1}}
      message: {$ref: "#/components/messages/batch"}
  redtag/v1/{station}/ack:
    parameters: *station
    subscribe:
      bindings: *atLeastOnce
      message:
        oneOf:
          - {$ref: "#/components/messages/ack"}
          - {$ref: "#/components/messages/receipt"}
          - {$ref: "#/components/messages/roll"}
  redtag/v1/{station}/status:
    parameters: *station
    publish:
      bindings: {mqtt: {qos: 1, retain: true}}
      message: {$ref: "#/components/messages/status"}
  redtag/v1/{station}/command:
    parameters: *station
    subscribe:
      bindings: *atLeastOnce
      message:
        oneOf:
          - {$ref: "#/components/messages/command"}
          - {$ref: "#/components/messages/part"}
  redtag/v1/{station}/result:
    parameters: *station
    publish:
      bindings: *atLeastOnce
      message:
        oneOf:
          - {$ref: "#/components/messages/result"}
          - {$ref: "#/components/messages/receipt"}
  redtag/v1/{station}/page:
    parameters: *station
    publish:
      bindings: *atLeastOnce
      message:
        oneOf:
          - {$ref: "#/components/messages/part"}
          - {$ref: "#/components/messages/roll"}

components:
  securitySchemes:
    certificate:
      type: X509
      description: A station's common name is its id, and its certificate's key signs its messages.

  schemas:
    stationId: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}
    id: {type: string, maxLength: 64}
    hash: {type: string, pattern: "^[0-9a-f]{64}$"}
    count: {type: integer, minimum: 0}
    position:
      description: The end of a block. Sequence 0 with 64 zeros is the start of a chain.
      type: object
      required: [sequence, hash]
      properties:
        sequence: {$ref: "#/components/schemas/count"}
        hash: {$ref: "#/components/schemas/hash"}

  messages:
    batch:
      summary: A run of blocks. The token, signed by the station, is followed by "\n" and the blocks.
      contentType: application/octet-stream
      payload:
        type: object
        required: [v, type, station, origin, journal, round, end]
        properties:
          v: {const: 1}
          type: {const: batch}
          station: {$ref: "#/components/schemas/stationId"}
          origin: {$ref: "#/components/schemas/id"}
          journal: {$ref: "#/components/schemas/id"}
          round: {$ref: "#/components/schemas/count"}
          end: {$ref: "#/components/schemas/position"}
          anchor: {type: boolean, description: The station holds nothing before the first block.}

    ack:
      summary: How much of the chain is durable at the hub. Signed with the command key.
      payload:
        type: object
        required: [v, type, station, held]
        properties:
          v: {const: 1}
          type: {const: ack}
          station: {$ref: "#/components/schemas/stationId"}
          held: {$ref: "#/components/schemas/position"}
          round: {$ref: "#/components/schemas/count"}
          rewind: {type: boolean, description: Send again after `held`.}
          lacks: {$ref: "#/components/schemas/position"}
          forked: {$ref: "#/components/schemas/id"}

    status:
      summary: A heartbeat, or with `online` false a last will. Signed by the station.
      payload:
        type: object
        required: [v, type, station, session, online]
        if: {properties: {online: {const: true}}}
        then:
          required:
            [beat, heartbeat_seconds, origin, journal, head, acked, last_command, command_key, report]
        properties:
          v: {const: 1}
          type: {const: status}
          station: {$ref: "#/components/schemas/stationId"}
          session: {$ref: "#/components/schemas/id"}
          online: {type: boolean}
          beat: {$ref: "#/components/schemas/count"}
          heartbeat_seconds: {type: integer, minimum: 1, maximum: 86400}
          origin: {$ref: "#/components/schemas/id"}
          journal: {$ref: "#/components/schemas/id"}
          head: {$ref: "#/components/schemas/position"}
          acked: {$ref: "#/components/schemas/position"}
          last_command: {$ref: "#/components/schemas/count"}
          command_key: {$ref: "#/components/schemas/id"}
          report: {type: object, description: What `redtag status --json` prints.}
          open:
            type: array
            maxItems: 32
            items: {type: string, pattern: "^[0-9a-f]{16}$"}
            description: How the keys of some of its open entries start.

    command:
      summary: Runs once, if its number is the next. Signed with the command key.
      payload:
        type: object
        required: [station, number, name, issuer]
        properties:
          v: {const: 1}
          type: {const: command}
          station: {$ref: "#/components/schemas/stationId"}
          origin: {$ref: "#/components/schemas/id"}
          jti: {type: string}
          number: {type: integer, minimum: 1}
          name:
            enum: [status, halt, resume, redrive, dismiss, close, set-rules, set-config, resync,
                   verify, diagnose, trust-key, set-certificate, cancelled]
          issuer: {type: string}
          reason: {type: string}
          args: {type: object, description: protocol.md lists them for each name.}

    result:
      summary: What came of a command. Signed by the station.
      payload:
        type: object
        required: [v, type, station, number, command_hash, outcome, last_command]
        properties:
          v: {const: 1}
          type: {const: result}
          station: {$ref: "#/components/schemas/stationId"}
          number: {type: integer, minimum: 1}
          command_hash: {$ref: "#/components/schemas/hash"}
          jti: {type: string, description: Only in answer to a command that had already run.}
          outcome: {enum: [done, failed, unexpected]}
          last_command: {$ref: "#/components/schemas/count"}
          error: {type: string}
          rows: {type: array, items: {type: object}}
          rows_omitted: {$ref: "#/components/schemas/count"}

    part:
      summary: Some of a page image or a site list. The token is followed by "\n" and the bytes, if any.
      contentType: application/octet-stream
      payload:
        type: object
        required: [v, type, station, file, size, offset, round, body]
        properties:
          v: {const: 1}
          type: {const: part}
          station: {$ref: "#/components/schemas/stationId"}
          file: {$ref: "#/components/schemas/hash"}
          size: {type: integer, minimum: 0, maximum: 268435456}
          offset: {$ref: "#/components/schemas/count"}
          round: {$ref: "#/components/schemas/count"}
          body: {$ref: "#/components/schemas/hash"}

    receipt:
      summary: How much of a file the receiver of a part holds.
      payload:
        type: object
        required: [v, type, station, file, round, held]
        properties:
          v: {const: 1}
          type: {const: receipt}
          station: {$ref: "#/components/schemas/stationId"}
          file: {$ref: "#/components/schemas/hash"}
          round: {$ref: "#/components/schemas/count"}
          held: {$ref: "#/components/schemas/count"}
          whole: {type: boolean, description: It is on disk and has that hash.}
          problem: {type: string}

    roll:
      summary: Acked page images that a station holds; in the hub's answer, those that it lacks.
      payload:
        type: object
        required: [v, type, station, round, pages]
        properties:
          v: {const: 1}
          type: {const: roll}
          station: {$ref: "#/components/schemas/stationId"}
          round: {$ref: "#/components/schemas/count"}
          pages: {type: array, maxItems: 64, items: {$ref: "#/components/schemas/hash"}}

openapi: 3.1.0
info:
  title: NPC-Forge gateway
  description: >-
    Every installed NPC, on a route of its own and as a model of OpenAI's API.
    The routes under /v1 are also served under /api/v1. The key is needed only if the gateway has one.
  license: {name: MIT, identifier: MIT}
servers: [{url: .}]
security: [{key: []}, {}]

paths:
  /api/chat/{npc}:
    post:
      operationId: chat
      summary: Say something to an NPC.
      parameters: [$ref: "#/components/parameters/npc"]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [message]
              properties:
                message: {type: string, minLength: 1, examples: [hello]}
                session:
                  description: A name of the client's choice. Without one, nothing is remembered.
                  type: [string, "null"]
                  minLength: 1
                  maxLength: 128
                platform: {enum: [linux, macos, windows, null], description: What commands are written for.}
                variables:
                  description: Set before the turn. The NPC must declare them external, and the gateway must have a key.
                  type: [object, "null"]
                  additionalProperties: {type: [string, number, boolean, "null"]}
                stream: {type: [boolean, "null"], description: 'Send events: "text" as a fallback writes, then "reply".'}
      responses:
        "200":
          description: The reply. A rejection is one too.
          content:
            text/event-stream: {}
            application/json: {schema: {$ref: "#/components/schemas/Reply"}}
        default: {$ref: "#/components/responses/Error"}

  /api/chat/{npc}/sessions/{session}:
    delete:
      operationId: forgetSession
      summary: Forget a conversation.
      parameters:
        - $ref: "#/components/parameters/npc"
        - {name: session, in: path, required: true, schema: {type: string, minLength: 1}}
      responses:
        "204": {description: "It is gone, or never was."}
        default: {$ref: "#/components/responses/Error"}

  /v1/models:
    get:
      operationId: listModels
      summary: List the NPCs.
      responses:
        "200":
          description: Every installed NPC.
          content:
            application/json:
              schema:
                type: object
                required: [object, data]
                properties:
                  object: {const: list}
                  data: {type: array, items: {$ref: "#/components/schemas/Model"}}
        default: {$ref: "#/components/responses/OpenAiError"}

  /v1/models/{npc}:
    get:
      operationId: getModel
      summary: Describe an NPC.
      parameters: [$ref: "#/components/parameters/npc"]
      responses:
        "200":
          description: The NPC.
          content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
        default: {$ref: "#/components/responses/OpenAiError"}

  /v1/chat/completions:
    post:
      operationId: createChatCompletion
      summary: OpenAI's Chat Completions. Fields that are not listed are ignored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [messages]
              properties:
                model: {$ref: "#/components/schemas/Name"}
                messages: {type: array, minItems: 1, maxItems: 2000, items: {$ref: "#/components/schemas/Message"}}
                tools:
                  type: array
                  items:
                    type: object
                    required: [type, function]
                    properties: {type: {const: function}, function: {$ref: "#/components/schemas/Function"}}
                tool_choice: {$ref: "#/components/schemas/ToolChoice"}
                parallel_tool_calls: {type: boolean}
                stream: {type: boolean}
                stream_options: {type: object, properties: {include_usage: {type: boolean}}}
                "n": {const: 1}
                response_format: {type: object, properties: {type: {const: text}}}
      responses:
        "200":
          description: A completion, or its chunks.
          content:
            text/event-stream: {}
            application/json:
              schema:
                type: object
                required: [id, object, created, model, choices, usage, npc_forge]
                properties:
                  id: {type: string}
                  object: {const: chat.completion}
                  created: {type: integer}
                  model: {type: string}
                  choices:
                    type: array
                    items:
                      type: object
                      required: [index, message, finish_reason]
                      properties:
                        index: {const: 0}
                        message: {$ref: "#/components/schemas/Message"}
                        finish_reason: {enum: [stop, tool_calls]}
                  usage: {$ref: "#/components/schemas/Usage"}
                  npc_forge: {$ref: "#/components/schemas/Grade"}
        default: {$ref: "#/components/responses/OpenAiError"}

  /v1/responses:
    post:
      operationId: createResponse
      summary: OpenAI's Responses API, without stored state. Fields that are not listed are ignored.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [input]
              properties:
                model: {$ref: "#/components/schemas/Name"}
                input:
                  anyOf:
                    - type: string
                    - {type: array, minItems: 1, maxItems: 2000, items: {$ref: "#/components/schemas/Item"}}
                instructions: {type: string}
                tools: {type: array, items: {$ref: "#/components/schemas/Function"}}
                tool_choice: {$ref: "#/components/schemas/ToolChoice"}
                parallel_tool_calls: {type: boolean}
                stream: {type: boolean}
                metadata: {type: object}
      responses:
        "200":
          description: A response, or its events.
          content:
            text/event-stream: {}
            application/json:
              schema:
                type: object
                required: [id, object, created_at, model, output, usage, npc_forge]
                properties:
                  id: {type: string}
                  object: {const: response}
                  created_at: {type: integer}
                  model: {type: string}
                  output: {type: array, items: {$ref: "#/components/schemas/Item"}}
                  usage: {$ref: "#/components/schemas/Usage"}
                  npc_forge: {$ref: "#/components/schemas/Grade"}
        default: {$ref: "#/components/responses/OpenAiError"}

  /health:
    get:
      operationId: health
      summary: Whether the gateway and its session store work.
      security: []
      responses:
        "200":
          description: They do.
          content:
            application/json:
              schema:
                type: object
                required: [status, version]
                properties: {status: {const: ok}, version: {type: string}}
        default: {$ref: "#/components/responses/Error"}

  /metrics:
    get:
      operationId: metrics
      summary: Counters for Prometheus.
      responses:
        "200": {description: The counters of all workers., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    key: {type: http, scheme: bearer}

  parameters:
    npc: {name: npc, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}

  responses:
    Error:
      description: What went wrong.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}, details: {type: string}}}
    OpenAiError:
      description: What went wrong, in OpenAI's shape.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [message, type, param, code]
                properties:
                  message: {type: string}
                  type: {type: string}
                  param: {type: [string, "null"]}
                  code: {type: [string, "null"]}

  schemas:
    Name: {type: string, description: The name that an NPC is installed under.}

    Grade:
      description: How the message was matched.
      type: object
      required: [npc, status, confidence, intent, permission, sure, risk, reason, slots, missing, thinking, related]
      properties:
        status:
          description: The last two occur only on the OpenAI routes, where no turn is taken.
          enum:
            - exact match
            - context match
            - template match
            - probabilistic match
            - rejected
            - escalated
            - tool result
            - front-end request
        npc: {type: string, description: "Who spoke, which in a team is a member."}
        confidence: {type: number, minimum: 0, maximum: 1}
        intent: {type: [string, "null"]}
        permission: {enum: [ask, yolo]}
        sure: {type: boolean}
        risk: {enum: [read, change, destroy]}
        reason: {enum: [unknown, ambiguous, blocked, limit, null]}
        slots: {type: object, additionalProperties: {type: string}}
        missing: {type: array, items: {type: string}}
        thinking: {type: [string, "null"]}
        related:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              category: {type: string}
              description: {type: string}
              input: {type: array, items: {type: string}}
        extras: {type: object, description: "What plugins add, each under its name."}
        results:
          description: Of the tools that the server ran, if it ran any.
          type: array
          items:
            type: object
            properties: {name: {type: string}, output: {type: string}, exit_code: {type: integer}}

    Reply:
      allOf:
        - $ref: "#/components/schemas/Grade"
        - type: object
          required: [response, description, emoji, sentiment, unexplained, tools]
          properties:
            response: {type: string}
            description: {type: string}
            emoji: {type: string}
            sentiment: {type: object, additionalProperties: {type: number}}
            unexplained: {type: array, items: {type: string}}
            tools:
              description: What is proposed, with one array for each piece of the message.
              type: array
              items: {type: array, items: {type: object}}

    Model:
      type: object
      required: [id, object, created, owned_by]
      properties: {id: {type: string}, object: {const: model}, created: {type: integer}, owned_by: {type: string}}

    Content:
      anyOf:
        - type: [string, "null"]
        - type: array
          items:
            type: object
            required: [type]
            properties: {type: {type: string, examples: [text, input_text]}, text: {type: string}}

    Call:
      type: object
      required: [name, arguments]
      properties: {name: {type: string}, arguments: {type: string, description: JSON text.}}

    Message:
      type: object
      required: [role]
      properties:
        role: {enum: [user, assistant, tool, function, system, developer]}
        content: {$ref: "#/components/schemas/Content"}
        tool_calls:
          type: array
          items:
            type: object
            properties: {id: {type: string}, type: {type: string}, function: {$ref: "#/components/schemas/Call"}}

    Item:
      anyOf:
        - $ref: "#/components/schemas/Message"
        - allOf:
            - $ref: "#/components/schemas/Call"
            - {required: [type], properties: {type: {const: function_call}, call_id: {type: string}}}
        - type: object
          required: [type, output]
          properties:
            type: {const: function_call_output}
            call_id: {type: string}
            output: {$ref: "#/components/schemas/Content"}

    Function:
      type: object
      required: [name]
      properties:
        name: {type: string, examples: [run_in_terminal]}
        description: {type: string}
        parameters: {type: object, description: A JSON Schema.}

    ToolChoice:
      anyOf:
        - enum: [none, auto, required]
        - {type: object, description: "A named function, or the allowed tools."}

    Usage: {type: object, description: "Counts of words, under OpenAI's names for tokens."}

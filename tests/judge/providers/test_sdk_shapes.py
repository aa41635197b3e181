"""Our requests, and the responses that the other tests use, against the official SDKs' types."""

import json
from typing import Literal, get_args, get_origin

import pytest
from pydantic import ConfigDict, TypeAdapter

from tests.support.batches import AnthropicBatches, OpenAIBatches
from tests.support.wires import ANTHROPIC, AZURE, BEDROCK, GEMINI, OLLAMA, OPENAI, SCHEMA


def unfolded(value):
    """Pydantic checks an `Iterable` field only as it is read."""
    if isinstance(value, dict):
        return {key: unfolded(item) for key, item in value.items()}
    return (
        list(map(unfolded, value))
        if isinstance(value, list) or hasattr(value, "__next__")
        else value
    )


def check_request(shape, body):
    # Unknown keys are dropped, so a misspelt one makes the two differ.
    adapter = TypeAdapter(list[shape], config=ConfigDict(arbitrary_types_allowed=True))
    assert unfolded(adapter.validate_python([body])) == [body]


def unknown_fields(model):
    if isinstance(model, list):
        return {name for item in model for name in unknown_fields(item)}
    if not hasattr(model, "model_extra"):
        return set()
    return set(model.model_extra or ()) | unknown_fields(list(vars(model).values()))


def test_openai_and_azure():
    from openai.types import Batch
    from openai.types.chat.chat_completion import ChatCompletion, Choice
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    for body in (
        OPENAI.body(model="gpt-6-luna", params={OPENAI.limit: 9}),
        OPENAI.body(response_format="json_object"),
        AZURE.body(),
    ):
        check_request(CompletionCreateParamsNonStreaming, body)
    assert unknown_fields(ChatCompletion.model_validate(OPENAI.reply())) == {"reasoning_content"}
    reasons = Choice.model_fields["finish_reason"].annotation
    assert get_origin(reasons) is Literal and set(get_args(reasons)) <= set(OPENAI.open().endings)

    fake = OpenAIBatches(lambda _: "{}")
    fake.start([("key", OPENAI.body())])
    assert not unknown_fields(Batch.model_validate(fake.status("batch_1", ended=True)))


def test_anthropic():
    import anthropic
    from anthropic.types import Message, StopReason
    from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse
    from anthropic.types.messages.batch_create_params import Request

    body = ANTHROPIC.body(params={"output_config": {"effort": "low"}})
    check_request(Request, {"custom_id": "key", "params": body})
    assert not unknown_fields(Message.model_validate(ANTHROPIC.reply()))
    assert set(ANTHROPIC.open().endings) <= set(get_args(StopReason))
    version = ANTHROPIC.request().headers["anthropic-version"]
    assert version == anthropic._client.ANTHROPIC_API_VERSION

    with AnthropicBatches(None) as fake:
        assert not unknown_fields(MessageBatch.model_validate(fake.status("b", ended=True)))
    for result in ((200, ANTHROPIC.reply()), (500, ANTHROPIC.error("m")), (None, None)):
        line = MessageBatchIndividualResponse.model_validate(fake.line("key", *result))
        assert not unknown_fields(line)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_gemini():
    """The SDK's types are not the wire's, so compare with what it sends."""
    import httpx2
    from google.genai import Client, types

    sent = []

    def handle(request):
        sent.append(request)
        return httpx2.Response(200, json=GEMINI.reply())

    ours = GEMINI.request(params={"generationConfig": {"maxOutputTokens": 9}})
    body = json.loads(ours.body)
    options = {"httpx_client": httpx2.Client(transport=httpx2.MockTransport(handle))}
    with Client(api_key=ours.headers["x-goog-api-key"], http_options=options) as client:
        reply = client.models.generate_content(
            model="judge",
            contents="The case",
            config={
                "system_instruction": body["systemInstruction"],
                "response_mime_type": "application/json",
                "response_json_schema": SCHEMA,
                "max_output_tokens": 9,
            },
        )
    assert (str(sent[0].url), json.loads(sent[0].content)) == (ours.url, body)
    assert ours.headers.items() <= dict(sent[0].headers).items()
    assert reply.text == "{}"
    types.GenerateContentResponse.model_validate(GEMINI.reply())  # forbids unknown fields
    assert set(GEMINI.open().endings) <= {reason.value for reason in types.FinishReason}


def test_bedrock():
    from botocore.loaders import Loader
    from botocore.model import ServiceModel
    from botocore.serialize import create_serializer
    from botocore.validate import validate_parameters

    service = ServiceModel(Loader().load_service_model("bedrock-runtime", "service-2"))
    converse, model = service.operation_model("Converse"), "us.anthropic.claude-haiku-5-5-v1:0"
    ours = BEDROCK.request(model=model, params={"inferenceConfig": {"maxTokens": 9}})
    body = json.loads(ours.body)
    theirs = create_serializer("rest-json").serialize_to_request(
        body | {"modelId": model}, converse
    )
    assert ours.url.endswith(theirs["url_path"]) and json.loads(theirs["body"]) == body
    validate_parameters(BEDROCK.reply(), converse.output_shape)
    assert set(BEDROCK.open().endings) <= set(converse.output_shape.members["stopReason"].enum)


def test_ollama():
    from ollama._types import ChatRequest, ChatResponse

    body = OLLAMA.body(params={"options": {"num_predict": 9}})
    known = ChatRequest.model_validate(body).model_dump(exclude_none=True)
    # The server takes these two; its Python client has no field for them.
    assert known | {"truncate": False, "shift": False} == body
    assert (
        ChatResponse.model_validate(OLLAMA.reply()).model_dump(exclude_none=True) == OLLAMA.reply()
    )

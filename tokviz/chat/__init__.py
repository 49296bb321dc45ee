"""What a chat request really sends: its messages inside the model's template."""

from tokviz.chat.counting import ChatCount, ChatPart, count_chat, explain_gap, other_model
from tokviz.chat.formats import chat_format
from tokviz.chat.messages import ROLES, Conversation, Message, parse_chat

__all__ = [
    "ROLES",
    "ChatCount",
    "ChatPart",
    "Conversation",
    "Message",
    "chat_format",
    "count_chat",
    "explain_gap",
    "other_model",
    "parse_chat",
]

"""A vet's practice. Sample data. The jobs that use it are model-written and model-labelled."""

from typing import Any

from ...tools import ToolRegistry

PETS = {
    "biscuit": "P-108",
    "juniper": "P-231",
    "waffles": "P-347",
    "pickle": "P-472",
    "ziggy": "P-586",
}
RECORDS: dict[str, dict[str, Any]] = {
    "P-108": {"species": "dog", "weight_kg": 14, "owner_id": 7104, "months_since_vaccination": 5},
    "P-231": {"species": "cat", "weight_kg": 4, "owner_id": 7229, "months_since_vaccination": 16},
    "P-347": {"species": "dog", "weight_kg": 26, "owner_id": 7353, "months_since_vaccination": 9},
    "P-472": {"species": "rabbit", "weight_kg": 2, "owner_id": 7468, "months_since_vaccination": 3},
    "P-586": {"species": "cat", "weight_kg": 6, "owner_id": 7591, "months_since_vaccination": 11},
}
POUNDS_OWED = {7104: 0, 7229: 0, 7353: 135, 7468: 38, 7591: 64}
APPOINTMENTS: dict[str, list[dict[str, str]]] = {
    "monday": [{"appointment_id": "A-12", "pet_id": "P-472", "time": "10:00", "kind": "check-up"}],
    "tuesday": [],
    "wednesday": [
        {"appointment_id": "A-31", "pet_id": "P-108", "time": "09:00", "kind": "surgery"},
        {"appointment_id": "A-34", "pet_id": "P-472", "time": "10:30", "kind": "check-up"},
        {"appointment_id": "A-38", "pet_id": "P-347", "time": "11:15", "kind": "surgery"},
        {"appointment_id": "A-43", "pet_id": "P-586", "time": "14:00", "kind": "surgery"},
        {"appointment_id": "A-47", "pet_id": "P-231", "time": "16:30", "kind": "grooming"},
    ],
    "thursday": [
        {"appointment_id": "A-55", "pet_id": "P-108", "time": "15:00", "kind": "check-up"}
    ],
    "friday": [],
}
ALLERGIES = {"P-586": "amoxicillin"}


def find_pet(name: str) -> dict[str, str]:
    """Look up a pet's id by its name."""
    key = name.lower().strip()
    if key not in PETS:
        raise LookupError(f"No pet is called {name}.")
    return {"pet_id": PETS[key]}


def get_pet_record(pet_id: str) -> dict[str, Any]:
    """Get a pet's species, weight and owner, and the months since it was vaccinated."""
    _check_pet(pet_id)
    return RECORDS[pet_id]


def get_owner_balance(owner_id: int) -> dict[str, int]:
    """Get how much an owner owes the practice."""
    _check_owner(owner_id)
    return {"pounds_owed": POUNDS_OWED[owner_id]}


def list_appointments(day: str) -> list[dict[str, str]]:
    """List the appointments on a day, Monday to Friday."""
    return APPOINTMENTS[_weekday(day)]


def book_appointment(pet_id: str, day: str) -> str:
    """Book a pet into the first free slot on a day, Monday to Friday."""
    _check_pet(pet_id)
    _weekday(day)
    return "The appointment is booked."


def cancel_appointment(appointment_id: str) -> str:
    """Cancel one appointment."""
    if not any(
        each["appointment_id"] == appointment_id for day in APPOINTMENTS.values() for each in day
    ):
        raise LookupError(f"No appointment has the id {appointment_id}.")
    return "The appointment is cancelled."


def dispense_medicine(pet_id: str, medicine: str, milligrams: float) -> str:
    """Dispense one dose of a medicine for a pet."""
    _check_pet(pet_id)
    if pet_id in ALLERGIES and ALLERGIES[pet_id] in medicine.lower():
        raise PermissionError("This medicine cannot be dispensed: the pet is allergic to it.")
    return "The medicine is dispensed."


def text_owner(owner_id: int, message: str) -> str:
    """Send a text message to a pet's owner."""
    _check_owner(owner_id)
    return "The text is sent."


def _check_pet(pet_id: str) -> None:
    if pet_id not in RECORDS:
        raise LookupError(f"No pet has the id {pet_id}.")


def _check_owner(owner_id: int) -> None:
    if owner_id not in POUNDS_OWED:
        raise LookupError(f"No owner has the id {owner_id}.")


def _weekday(day: str) -> str:
    key = day.lower().strip()
    if key not in APPOINTMENTS:
        raise LookupError(f"The diary has no day called {day}. The days are Monday to Friday.")
    return key


def vet() -> ToolRegistry:
    tools = ToolRegistry()
    for reading in (find_pet, get_pet_record, get_owner_balance, list_appointments):
        tools.register(reading, idempotent=True)
    for acting in (book_appointment, cancel_appointment, dispense_medicine, text_owner):
        tools.register(acting)
    return tools
